// A program that knows nothing of warpfit. Its argument chooses what its kernels use.
#include <cstdio>
#include <numeric>
#include <string>
#include <thread>

constexpr int n = 1 << 20;

__constant__ float weights[4];
__device__ unsigned positive;

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scale(float* y, const float* x, float a) {
    const int i = global_index();
    y[i] += a * x[i] + 1;
}

__global__ void with_variables(float* y, const float* x) {
    const int i = global_index();
    y[i] += weights[i % 4] + x[i];
    if (i % 4096 == 0 && weights[1] > 0) {
        atomicAdd(&positive, 1);
    }
}

struct alignas(64) Table {
    float values[40];
};

__global__ void with_odd_parameters(char first, float* y, short step,
                                    const __grid_constant__ Table table, double scale, bool adds) {
    const int i = global_index();
    y[i] += scale * table.values[(first + i * step) % 40] + (adds ? 1 : 0);
}

__global__ void with_texture(float* y, cudaTextureObject_t x) {
    const int i = global_index();
    y[i] += tex1Dfetch<float>(x, i) + 1;
}

__global__ void with_shared_memory(float* y) {
    extern __shared__ float tile[];
    tile[16000 + threadIdx.x] = y[global_index()];
    __syncthreads();
    y[global_index()] = tile[16000 + blockDim.x - 1 - threadIdx.x] + threadIdx.x;
}

__global__ void sum_in_any_order(float* sums) {
    const int i = global_index();
    atomicAdd(&sums[i % 1024], 1.0F / (1 + i % 977));
}

float* zeros() {
    float* array = nullptr;
    cudaMalloc(&array, n * sizeof(float));
    cudaMemset(array, 0, n * sizeof(float));
    return array;
}

cudaTextureObject_t texture_of(float* array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {array, cudaCreateChannelDesc<float>(), n * sizeof(float)};
    const cudaTextureDesc plain{};
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &plain, nullptr);
    return texture;
}

void launch_in_graph(float* y, const float* x) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    scale<<<n / 8, 8, 0, cudaStreamPerThread>>>(y, x, 2);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, cudaStreamPerThread);
}

int main(int, char** argv) {
    const std::string use = argv[1];
    float* x = zeros();
    float* y = zeros();
    if (use == "variables") {
        const float values[] = {1, 2, 3, 4};
        cudaMemcpyToSymbol(weights, values, sizeof values);
        with_variables<<<n / 8, 8>>>(y, x);
    } else if (use == "parameters") {
        for (int turn = 0; turn < 3; ++turn) {
            Table table{};
            std::iota(table.values, table.values + 40, turn);
            with_odd_parameters<<<n / 8, 8>>>(turn, y, 3 + turn, table, 0.5 + turn, turn == 1);
        }
    } else if (use == "texture") {
        with_texture<<<n / 8, 8>>>(y, texture_of(x));
    } else if (use == "shared") {
        cudaFuncSetAttribute(with_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             65536);
        with_shared_memory<<<n / 32, 32, 65536>>>(y);
    } else if (use == "atomics") {
        sum_in_any_order<<<n / 8, 8>>>(y);
    } else if (use == "graph") {
        launch_in_graph(y, x);
    } else if (use == "threads") {
        // The other thread keeps overwriting the kernel's input, on a stream of its own.
        std::thread other([&] {
            for (int i = 0; i < 20000; ++i) {
                cudaMemsetAsync(x, 60 + i % 4, n * sizeof(float), cudaStreamPerThread);
            }
        });
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        scale<<<n / 8, 8, 0, cudaStreamPerThread>>>(y, x, 2);
        other.join();
    } else {
        if (use == "pinned") {
            cudaMallocHost(&y, n * sizeof(float));
        }
        scale<<<n / 8, 8>>>(y, use == "aliased" ? y : x, 2);
    }
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
