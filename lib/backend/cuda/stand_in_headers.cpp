#include "backend_cuda/stand_in_headers.hpp"

#include <fmt/format.h>

#include <regex>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

/// NVRTC has no C library, yet kernels written for nvcc include these for their integer types.
constexpr const char* integer_types = R"(#pragma once
typedef signed char int8_t; typedef unsigned char uint8_t;
typedef short int16_t; typedef unsigned short uint16_t;
typedef int int32_t; typedef unsigned uint32_t;
typedef long long int64_t; typedef unsigned long long uint64_t;
typedef long long intptr_t; typedef unsigned long long uintptr_t;
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
using ::size_t; using ::ptrdiff_t;
}
)";

}  // namespace

void write_stand_in_headers(const std::filesystem::path& folder) {
    // The math functions, printf and assert are built in, so their headers are empty.
    for (const char* name : {"stdint.h", "stddef.h", "math.h", "stdio.h", "assert.h"}) {
        const std::string_view stem = split(name, '.').front();
        const bool has_types = stem == "stdint" || stem == "stddef";
        const char* text = has_types ? "#include <warpfit_integers.h>\n" : "";
        write_file(folder / name, text);
        write_file(folder / fmt::format("c{}", stem), text);
    }
    write_file(folder / "warpfit_integers.h", integer_types);
    write_hip_stand_in_headers(folder);
}

void write_hip_stand_in_headers(const std::filesystem::path& folder) {
    write_file(folder / "hip/hip_runtime.h", "");
    write_file(folder / "hip/hip_fp16.h", "#include <cuda_fp16.h>\n");
    write_file(folder / "hip/hip_cooperative_groups.h", "#include <cooperative_groups.h>\n");
}

const char* hip_prelude() {
    return R"(#define __HIP_PLATFORM_NVIDIA__ 1
#define __HIPCC__ 1
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(predicate) __ballot_sync(__activemask(), predicate)
#define __any(predicate) __any_sync(__activemask(), predicate)
#define __all(predicate) __all_sync(__activemask(), predicate)
)";
}

std::string hip_host_prelude(const std::map<std::string, std::string>& files) {
    std::string text = R"(#define hipDeviceProp_t cudaDeviceProp
#define hipHostMalloc(pointer, bytes, ...) cudaMallocHost(pointer, bytes)
#define hipHostFree cudaFreeHost
#define HIP_SYMBOL(name) name
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
    kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)
)";
    // The rest of the runtime differs from CUDA's only in its prefix.
    const std::regex call(R"(\bhip([A-Z]\w*))");
    for (const auto& [name, source] : files) {
        for (std::sregex_iterator at(source.begin(), source.end(), call), end; at != end; ++at) {
            text += fmt::format("#ifndef hip{0}\n#define hip{0} cuda{0}\n#endif\n", at->str(1));
        }
    }
    return text;
}

}  // namespace warpfit
