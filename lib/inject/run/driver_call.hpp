#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>

/// How libwarpfit_audit.so hands a program's calls of the driver to libwarpfit_run.so.
namespace warpfit::inject {

/// The calls of one kind begin with the same arguments, in all versions of the driver.
enum class CallKind : std::uint8_t {
    get_address,       ///< A name, and where its function goes.
    load_module,       ///< Where the handle goes, and the code.
    load_module_file,  ///< Where the handle goes, and a file's name.
    load_library,
    load_library_file,
    unload,                  ///< A module or library.
    set_function_attribute,  ///< A function, an attribute and its value.
    set_kernel_attribute,    ///< An attribute, its value, a kernel and a device.
    allocate,                ///< Where the address goes, and the bytes.
    allocate_pitched,        ///< Where the address and the pitch go, a width, and a height.
    release,                 ///< An address.
    switch_context,          ///< It may give the thread another current context.
    end_context,             ///< It may destroy a context, with all that is loaded there.
    begin_capture,
    end_capture,
    instantiate_graph,  ///< Where the executable graph goes, and the graph.
    change_memory,      ///< Any other for which changes_memory() holds.
};

/// Every argument of these calls is an integer or a pointer, and there are at most eleven. On
/// x86-64 and AArch64 each takes one word, so one signature passes any of the calls on. The words
/// past a call's last argument, and the upper half of a 32-bit one, hold anything.
using Word = std::uintptr_t;
using DriverFunction = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

template <class Function = DriverFunction>
Function function_at(Word address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic linker gives addresses as integers.
    return reinterpret_cast<Function>(address);
}

struct DriverCall {
    CallKind kind;
    DriverFunction function;
    std::array<Word, 11> words;

    template <class Value>
    Value argument(std::size_t index) const {
        if constexpr (std::is_pointer_v<Value>) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the program passed a pointer.
            return reinterpret_cast<Value>(words[index]);
        } else {
            return static_cast<Value>(words[index]);
        }
    }

    /// Makes the call as the program asked for it, and returns its CUresult.
    int forward() const { return std::apply(function, words); }
};

/// A launch of a kernel, directly or as a node of a graph, as cuLaunchKernelEx takes it.
struct KernelLaunch {
    const CUlaunchConfig* config = nullptr;
    CUfunction handle = nullptr;  ///< It may be a CUkernel.
    void** parameters = nullptr;
    void** extra = nullptr;  ///< A variant's parameters are here instead.
};

/// A call of cuLaunchKernel or cuLaunchKernelEx.
struct LaunchCall {
    KernelLaunch launch;
    Word function = 0;
    bool is_extended = false;

    /// Calls the same function with another launch, and returns its CUresult.
    int make(const KernelLaunch& other) const {
        const auto& [config, handle, parameters, extra] = other;
        if (is_extended) [[unlikely]] {
            return function_at<decltype(&cuLaunchKernelEx)>(function)(config, handle, parameters,
                                                                      extra);
        }
        return function_at<decltype(&cuLaunchKernel)>(function)(
            handle, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
            config->blockDimY, config->blockDimZ, config->sharedMemBytes, config->hStream,
            parameters, extra);
    }

    int forward() const { return make(launch); }
};

}  // namespace warpfit::inject
