#pragma once

#include <cupti.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

/// NVIDIA's driver and CUPTI for a machine with no GPU, as far as `profile`, `optimize` and `run`
/// use them. Device memory is the host's, and a launch runs a C++ function of the kernel's name.
namespace stand_in {

/// What a CUmodule or a CUlibrary points to.
struct Module {
    bool is_cubin = false;  ///< The program loads PTX or a fatbin, so this is a variant's.
    bool is_library = false;
    std::uint64_t context = 0;  ///< The id of the one that was current when it was loaded.
};

std::uint64_t current_context();

/// What a CUfunction or a CUkernel points to.
struct Function {
    std::string symbol;
    Module* module = nullptr;
    Function* in_context = nullptr;  ///< Null unless this is a CUkernel.
    int max_dynamic_shared = 49152;
};

/// Where the parameters start, and where the last ends. Every kernel of the program takes two
/// pointers, a float and an int, and a variant then its geometry.
inline constexpr std::array<std::size_t, 6> parameter_offsets{0, 8, 16, 20, 24, 72};

/// A launch's parameter, from its list or else from its packed buffer.
inline const void* parameter_at(void** list, void** extra, std::size_t index) {
    return list != nullptr ? list[index] : static_cast<char*>(extra[1]) + parameter_offsets[index];
}

/// Whether STAND_IN_QUIRK is this.
bool has_quirk(const char* name);

/// Runs a launch, and returns the microseconds that it is said to take, or -1 if it faults.
double run_kernel(const Function& function, const cuLaunchKernel_params& launch);

/// Runs a launch on the device's clock.
void execute(const cuLaunchKernel_params& launch);

/// Adds the launch to the graph that is being captured, if there is one.
bool capture(const cuLaunchKernel_params& launch);

/// Runs a call of the driver between CUPTI's two callbacks.
CUresult traced(CUpti_CallbackId id, const void* arguments, const char* symbol,
                const std::function<CUresult()>& call);

void record_kernel(const Function& function, const cuLaunchKernel_params& launch, double time_us);

template <class Place, class Value>
CUresult give(Place* place, Value value) {
    *place = value;
    return CUDA_SUCCESS;
}

/// The driver's functions by name.
using Entries = std::map<std::string, void*>;
Entries module_entries();
Entries graph_entries();

template <class Pointer>
Entries::value_type entry(const char* name, Pointer function) {
    return {name, reinterpret_cast<void*>(+function)};
}

}  // namespace stand_in
