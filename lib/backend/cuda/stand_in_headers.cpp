#include "backend_cuda/stand_in_headers.hpp"

#include <fmt/format.h>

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

}  // namespace warpfit
