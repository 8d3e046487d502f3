#pragma once

#include "driver/cuda/library.hpp"
#include "wire.hpp"

/// The driver of the program that an injected library is in. Errors are std::runtime_error, which
/// every entry from the program catches: they end our work, and never the program's.
namespace warpfit::inject {

using cuda::call;
using cuda::driver;
using cuda::try_call;

inline wire::Shape shape_of(const CUlaunchConfig& config) {
    return {{config.gridDimX, config.gridDimY, config.gridDimZ},
            {config.blockDimX, config.blockDimY, config.blockDimZ},
            config.sharedMemBytes};
}

inline int attribute_of(CUfunction function, CUfunction_attribute which) {
    int value = 0;
    call(driver().cuFuncGetAttribute, &value, which, function);
    return value;
}

/// The runtime passes a CUkernel where the driver's signature says CUfunction. Null if the handle
/// is none.
inline CUkernel as_kernel(CUfunction handle) {
    const char* name = nullptr;
    auto* const kernel = reinterpret_cast<CUkernel>(handle);
    return try_call(driver().cuKernelGetName, &name, kernel) == CUDA_SUCCESS ? kernel : nullptr;
}

/// The function that either kind of handle stands for in the current context.
inline CUfunction function_of(CUfunction handle) {
    if (auto* const kernel = as_kernel(handle)) {
        call(driver().cuKernelGetFunction, &handle, kernel);
    }
    return handle;
}

inline CUmodule module_of(CUfunction handle) {
    CUmodule module = nullptr;
    call(driver().cuFuncGetModule, &module, function_of(handle));
    return module;
}

}  // namespace warpfit::inject
