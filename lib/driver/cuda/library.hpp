#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string>

#include "driver/entry.hpp"

/// NVIDIA's driver library, loaded at run time. The injected library compiles library.cpp and
/// cupti.cpp too, so they may use only the C++ library and base/shared_library.
namespace warpfit::cuda {

// Each function is asked for at the version whose signature we use, since CUDA 13 changed some.
// Every driver of CUDA 12 has these.
#define WARPFIT_CUDA_REQUIRED_FUNCTIONS(X)               \
    X(cuInit, 2000)                                      \
    X(cuGetErrorString, 6000)                            \
    X(cuDriverGetVersion, 2020)                          \
    X(cuDeviceGetCount, 2000)                            \
    X(cuDeviceGet, 2000)                                 \
    X(cuDeviceGetName, 2000)                             \
    X(cuDeviceGetUuid, 11040)                            \
    X(cuDeviceTotalMem, 3020)                            \
    X(cuDeviceGetAttribute, 2000)                        \
    X(cuDevicePrimaryCtxRetain, 7000)                    \
    X(cuCtxGetCurrent, 4000)                             \
    X(cuCtxSetCurrent, 4000)                             \
    X(cuCtxGetId, 12000)                                 \
    X(cuCtxGetDevice, 2000)                              \
    X(cuCtxSynchronize, 2000)                            \
    X(cuModuleLoadData, 2000)                            \
    X(cuModuleUnload, 2000)                              \
    X(cuModuleGetFunction, 2000)                         \
    X(cuModuleGetGlobal, 3020)                           \
    X(cuLibraryGetKernel, 12000)                         \
    X(cuKernelGetFunction, 12000)                        \
    X(cuFuncGetModule, 11000)                            \
    X(cuFuncGetAttribute, 2020)                          \
    X(cuFuncSetAttribute, 9000)                          \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
    X(cuOccupancyMaxPotentialBlockSize, 6050)            \
    X(cuOccupancyMaxActiveClusters, 11070)               \
    X(cuLaunchKernel, 4000)                              \
    X(cuLaunchKernelEx, 11060)                           \
    X(cuMemAlloc, 3020)                                  \
    X(cuMemGetInfo, 3020)                                \
    X(cuMemFree, 3020)                                   \
    X(cuMemGetAddressRange, 3020)                        \
    X(cuPointerGetAttributes, 7000)                      \
    X(cuMemGetAllocationGranularity, 10020)              \
    X(cuMemAddressReserve, 10020)                        \
    X(cuMemAddressFree, 10020)                           \
    X(cuMemCreate, 10020)                                \
    X(cuMemMap, 10020)                                   \
    X(cuMemSetAccess, 10020)                             \
    X(cuMemcpyDtoH, 3020)                                \
    X(cuMemcpyHtoDAsync, 3020)                           \
    X(cuMemcpyDtoHAsync, 3020)                           \
    X(cuMemcpyDtoDAsync, 3020)                           \
    X(cuMemsetD8Async, 3020)                             \
    X(cuStreamCreate, 2000)                              \
    X(cuStreamIsCapturing, 10000)                        \
    X(cuStreamEndCapture, 10000)                         \
    X(cuStreamSynchronize, 2000)                         \
    X(cuEventCreate, 2000)                               \
    X(cuEventDestroy, 4000)                              \
    X(cuEventRecord, 2000)                               \
    X(cuEventElapsedTime, 2000)                          \
    X(cuGraphCreate, 10000)                              \
    X(cuGraphDestroy, 10000)                             \
    X(cuGraphGetNodes, 10000)                            \
    X(cuGraphNodeGetType, 10000)                         \
    X(cuGraphKernelNodeGetParams, 12000)                 \
    X(cuGraphKernelNodeGetAttribute, 11000)              \
    X(cuGraphExecGetFlags, 12000)                        \
    X(cuGraphExecKernelNodeSetParams, 12000)             \
    X(cuGraphInstantiateWithFlags, 11040)                \
    X(cuGraphExecDestroy, 10000)                         \
    X(cuGraphLaunch, 10000)

#if CUDA_VERSION < 12050
using PFN_cuKernelGetLibrary_v12050 = CUresult (*)(CUlibrary*, CUkernel);
#endif

// An older driver may lack these, and their pointers are then null.
#if CUDA_VERSION >= 12040
#define WARPFIT_CUDA_LATER_FUNCTIONS(X)      \
    X(cuGraphAddNode, 12030)                 \
    X(cuGraphConditionalHandleCreate, 12030) \
    X(cuStreamBeginCaptureToGraph, 12030)    \
    X(cuKernelGetName, 12030)                \
    X(cuFuncGetName, 12030)                  \
    X(cuKernelGetLibrary, 12050)             \
    X(cuKernelGetParamInfo, 12040)           \
    X(cuFuncGetParamInfo, 12040)
#else
using PFN_cuFuncGetParamInfo_v12040 = CUresult (*)(CUfunction, size_t, size_t*, size_t*);
#define WARPFIT_CUDA_LATER_FUNCTIONS(X) X(cuFuncGetParamInfo, 12040)
#endif

/// A null stream is the legacy default stream in each of these.
struct Driver {
    // NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here.
#define WARPFIT_CUDA_DECLARE(name, version) Entry<PFN_##name##_v##version> name{#name};
    WARPFIT_CUDA_REQUIRED_FUNCTIONS(WARPFIT_CUDA_DECLARE)
    WARPFIT_CUDA_LATER_FUNCTIONS(WARPFIT_CUDA_DECLARE)

    std::string path;  ///< The file that was loaded.
};

/// Loads the library on the first call, and does not initialise it. Throws Failure if it is not
/// installed, is a stub, or is older than CUDA 12.
const Driver& driver();

/// The driver's own words for a result.
std::string explain(CUresult result);

/// Throws a Failure that begins with `what`, unless `result` is CUDA_SUCCESS.
void check(CUresult result, const char* what);

[[noreturn]] void throw_missing_function(const char* name);

/// Calls a function of the driver and returns its result. Throws Failure if the driver lacks it.
template <class Pointer, class... Arguments>
CUresult try_call(const Entry<Pointer>& entry, Arguments... arguments) {
    if (entry.pointer == nullptr) {
        throw_missing_function(entry.name);
    }
    return entry.pointer(arguments...);
}

/// The same, but any result except CUDA_SUCCESS is a Failure that names the function.
template <class Pointer, class... Arguments>
void call(const Entry<Pointer>& entry, Arguments... arguments) {
    check(try_call(entry, arguments...), entry.name);
}

}  // namespace warpfit::cuda
