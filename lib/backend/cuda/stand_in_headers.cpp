#include "backend_cuda/stand_in_headers.hpp"

#include <fmt/format.h>

#include <regex>

#include "base/files.hpp"

namespace warpfit {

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
