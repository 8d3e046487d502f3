#pragma once

#include <cupti.h>

#include <functional>
#include <string>

/// NVIDIA's driver and CUPTI for a machine with no GPU, as far as `profile` and `optimize` use
/// them. Device memory is the host's, and a launch runs a C++ function of the kernel's name.
namespace stand_in {

struct Function {
    std::string symbol;
    bool is_variant = false;  ///< It was loaded from a cubin. The program loads PTX.
};

/// Runs a launch, and returns the microseconds that it is said to take, or -1 if it faults.
double run_kernel(const Function& function, const cuLaunchKernel_params& launch);

/// Runs a call of the driver between CUPTI's two callbacks.
CUresult traced(CUpti_CallbackId id, const void* arguments, const char* symbol,
                const std::function<CUresult()>& call);

void record_kernel(const Function& function, const cuLaunchKernel_params& launch, double time_us);

}  // namespace stand_in
