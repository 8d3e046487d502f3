#pragma once

#include <cstddef>

/// What warpfit uses of the binary interface of HIP's runtime and of hiprtc, which ROCm 5, 6 and 7
/// share. With these, a build needs no headers of ROCm. tests/backend/hip_declarations.cxx holds
/// each against ROCm's own.
namespace warpfit::hip {

using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using Program = struct OpaqueProgram*;

// HIP's enumerations have the size of an int.
using Result = int;
constexpr Result success = 0;
constexpr int max_threads_attribute = 0;
constexpr int static_shared_attribute = 1;
constexpr int local_bytes_attribute = 3;
constexpr int registers_attribute = 4;

/// The first layout of hipDeviceProp_t. ROCm 6 gave a new layout a function of its own, and kept
/// this one for the symbol hipGetDeviceProperties.
struct DeviceProperties {
    char name[256];
    std::size_t memory_bytes;
    std::size_t shared_bytes_per_block;
    int unused_1;
    int warp_size;
    int max_threads_per_block;
    int max_block[3];
    int max_grid[3];
    int unused_2[7];
    int compute_units;
    int l2_bytes;
    int unused_3[5];
    int pci_domain;
    int pci_bus;
    int pci_device;
    int unused_4[5];
    char target[256];  ///< Such as `gfx90a:sramecc+:xnack-`.
    int unused_5;
    int cooperative_launch;
    int unused_6[19];
    int watchdog;
    int unused_7[13];
};

// X(our name, the symbol, its type)
#define WARPFIT_HIP_FUNCTIONS(X)                                                             \
    X(error_string, hipGetErrorString, const char*(Result))                                  \
    X(runtime_version, hipRuntimeGetVersion, Result(int*))                                   \
    X(device_count, hipGetDeviceCount, Result(int*))                                         \
    X(device_properties, hipGetDeviceProperties, Result(DeviceProperties*, int))             \
    X(get_device, hipGetDevice, Result(int*))                                                \
    X(set_device, hipSetDevice, Result(int))                                                 \
    X(load_module, hipModuleLoadData, Result(Module*, const void*))                          \
    X(unload_module, hipModuleUnload, Result(Module))                                        \
    X(get_function, hipModuleGetFunction, Result(Function*, Module, const char*))            \
    X(get_global, hipModuleGetGlobal, Result(void**, std::size_t*, Module, const char*))     \
    X(function_attribute, hipFuncGetAttribute, Result(int*, int, Function))                  \
    X(active_blocks, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,                     \
      Result(int*, Function, int, std::size_t))                                              \
    X(potential_block, hipModuleOccupancyMaxPotentialBlockSize,                              \
      Result(int*, int*, Function, std::size_t, int))                                        \
    X(launch, hipModuleLaunchKernel,                                                         \
      Result(Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
             Stream, void**, void**))                                                        \
    X(allocate, hipMalloc, Result(void**, std::size_t))                                      \
    X(release, hipFree, Result(void*))                                                       \
    X(upload, hipMemcpyHtoDAsync, Result(void*, const void*, std::size_t, Stream))           \
    X(download, hipMemcpyDtoHAsync, Result(void*, void*, std::size_t, Stream))               \
    X(copy, hipMemcpyDtoDAsync, Result(void*, void*, std::size_t, Stream))                   \
    X(fill, hipMemsetD8Async, Result(void*, unsigned char, std::size_t, Stream))             \
    X(create_stream, hipStreamCreateWithFlags, Result(Stream*, unsigned))                    \
    X(is_capturing, hipStreamIsCapturing, Result(Stream, int*))                              \
    X(synchronize, hipStreamSynchronize, Result(Stream))                                     \
    X(create_event, hipEventCreateWithFlags, Result(Event*, unsigned))                       \
    X(record, hipEventRecord, Result(Event, Stream))                                         \
    X(elapsed, hipEventElapsedTime, Result(float*, Event, Event))

// Runtimes before ROCm 5.5 lack these.
#define WARPFIT_HIP_LATER_FUNCTIONS(X)                                                       \
    X(launch_cooperative, hipModuleLaunchCooperativeKernel,                                  \
      Result(Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
             Stream, void**))

#define WARPFIT_HIPRTC_FUNCTIONS(X)                                                \
    X(error_string, hiprtcGetErrorString, const char*(Result))                     \
    X(create, hiprtcCreateProgram,                                                 \
      Result(Program*, const char*, const char*, int, const char**, const char**)) \
    X(destroy, hiprtcDestroyProgram, Result(Program*))                             \
    X(add_name, hiprtcAddNameExpression, Result(Program, const char*))             \
    X(compile, hiprtcCompileProgram, Result(Program, int, const char**))           \
    X(log_size, hiprtcGetProgramLogSize, Result(Program, std::size_t*))            \
    X(log, hiprtcGetProgramLog, Result(Program, char*))                            \
    X(code_size, hiprtcGetCodeSize, Result(Program, std::size_t*))                 \
    X(code, hiprtcGetCode, Result(Program, char*))                                 \
    X(lowered_name, hiprtcGetLoweredName, Result(Program, const char*, const char**))

}  // namespace warpfit::hip
