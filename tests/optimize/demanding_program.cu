// A program that does to one kernel all that `warpfit run` must survive, and prints a checksum
// after each step. With an argument, it takes only the first step.
#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <thread>
#include <vector>

constexpr int n = 1 << 16;
constexpr int threads = 16;
constexpr int turns = 64;

__constant__ float weights[4];
__device__ float offset;

__global__ void accumulate(float* y, const float* x, int turns) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int turn = 0; turn < turns; ++turn) {
        y[i] += weights[turn % 4] * x[i] + offset;
    }
}

struct Arrays {
    float* x = filled();
    float* y = filled();

    static float* filled() {
        std::vector<float> values(n);
        for (int i = 0; i < n; ++i) {
            values[i] = 1 + i % 97 / 128.0F;
        }
        float* array = nullptr;
        cudaMalloc(&array, n * sizeof(float));
        cudaMemcpy(array, values.data(), n * sizeof(float), cudaMemcpyHostToDevice);
        return array;
    }

    void launch(cudaStream_t stream = nullptr) const {
        accumulate<<<n / threads, threads, 0, stream>>>(y, x, turns);
    }

    void print(const char* step) const {
        const cudaError_t launched = cudaGetLastError();
        const cudaError_t finished = cudaDeviceSynchronize();
        std::vector<std::uint32_t> bits(n);
        cudaMemcpy(bits.data(), y, n * sizeof(float), cudaMemcpyDeviceToHost);
        std::uint64_t sum = 0;
        for (const std::uint32_t each : bits) {
            sum = 31 * sum + each;
        }
        std::printf("%s: %016lx %s %s\n", step, sum, cudaGetErrorName(launched),
                    cudaGetErrorName(finished));
        std::fflush(stdout);
    }
};

void set_variables(float scale) {
    const float values[] = {scale, 2 * scale, -scale, scale / 2};
    cudaMemcpyToSymbol(weights, values, sizeof values);
    cudaMemcpyToSymbol(offset, &scale, sizeof scale);
}

cudaGraph_t captured(const Arrays& arrays) {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    arrays.launch(cudaStreamPerThread);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    return graph;
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
    cudaGraphExec_t executable = nullptr;
    cudaGraphInstantiate(&executable, graph, 0);
    return executable;
}

void use_graphs(Arrays arrays) {
    cudaGraph_t graph = captured(arrays);
    cudaGraphExec_t executable = instantiated(graph);
    cudaGraphLaunch(executable, cudaStreamPerThread);
    arrays.print("graph");

    cudaGraphNode_t node = nullptr;
    std::size_t count = 1;
    cudaKernelNodeParams given{};
    cudaGraphGetNodes(graph, &node, &count);
    cudaGraphKernelNodeGetParams(node, &given);
    int fewer = 5;
    void* parameters[] = {&arrays.y, &arrays.y, &fewer};
    given.kernelParams = parameters;
    given.gridDim.x /= 2;
    cudaGraphExecKernelNodeSetParams(executable, node, &given);
    cudaGraphLaunch(executable, cudaStreamPerThread);
    arrays.print("updated node");

    executable = instantiated(graph);
    cudaGraphExecUpdateResultInfo outcome{};
    cudaGraphExecUpdate(executable, captured({arrays.y, arrays.y}), &outcome);
    cudaGraphLaunch(executable, cudaStreamPerThread);
    arrays.print("updated graph");
}

/// The runtime makes the way back to the first context, as it would to another GPU.
void use_two_contexts(const Arrays& arrays) {
    void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    const auto create = reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(
        dlsym(driver, "cuCtxCreate_v2"));
    const auto destroy =
        reinterpret_cast<decltype(&cuCtxDestroy)>(dlsym(driver, "cuCtxDestroy_v2"));
    arrays.launch();
    CUcontext second = nullptr;
    create(&second, 0, 0);
    const Arrays others;
    set_variables(0.005F);
    others.launch();
    others.print("second context");
    cudaSetDevice(0);
    arrays.launch();
    destroy(second);
    arrays.launch();
    arrays.print("first context again");
}

int main(int argc, char**) {
    Arrays arrays;
    for (const float scale : {0.001F, 0.002F, -0.003F}) {
        set_variables(scale);
        arrays.launch();
    }
    arrays.print("variables");
    if (argc > 1) {
        return 0;
    }

    Arrays{arrays.y, arrays.y}.launch();
    arrays.print("aliased");
    accumulate<<<n / threads, threads>>>(arrays.y, arrays.x, turns - 1);
    arrays.print("another scalar");
    accumulate<<<n / threads, threads, 1 << 20>>>(arrays.y, arrays.x, turns);
    arrays.print("too much shared memory");
    const cudaLaunchConfig_t config{n / threads, threads};
    cudaLaunchKernelEx(&config, accumulate, arrays.y, arrays.x, turns);
    arrays.print("extended");
    std::thread([&] { arrays.launch(cudaStreamPerThread); }).join();
    arrays.print("thread");
    use_graphs(arrays);
    use_two_contexts(arrays);
    if (fork() == 0) {
        _exit(0);
    }
    wait(nullptr);

    // Only a thread that has a context can reset it.
    std::thread([] {
        cudaSetDevice(0);
        cudaDeviceReset();
    }).join();
    cudaPointerAttributes gone{};
    cudaPointerGetAttributes(&gone, arrays.x);
    std::printf("memory is %s\n", gone.type == cudaMemoryTypeUnregistered ? "gone" : "still there");
    arrays = {};
    set_variables(0.004F);
    arrays.launch();
    arrays.print("reset");
}
