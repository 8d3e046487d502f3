// Launches `weigh`, `gather` and `handshake` in each way that the client offers, and prints a line
// for each.
#include <warpfit/cuda.hpp>

#include <functional>
#include <iostream>
#include <thread>

#include "../kernels/gather/mesh.h"
#include "../kernels/handshake/handshake.cu"

namespace {

constexpr int n = 5001;
constexpr int weights[4] = {3, 5, 7, 11};

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(cudaGetErrorString(status));
    }
}

void report(const char* what, int* out, const std::function<int(int)>& expected) {
    std::vector<int> got(n);
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(got.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost));
    check(cudaMemset(out, 0xff, n * sizeof(int)));
    int wrong = 0;
    for (int i = 0; i < n; ++i) {
        wrong += got[i] != expected(i);
    }
    std::cout << what << ": " << wrong << " wrong" << std::endl;
}

/// A call that synchronises or allocates would spoil a capture in this mode.
void as_graph(cudaStream_t stream, const std::function<void()>& enqueue) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    enqueue();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&runnable, graph, 0));
    check(cudaGraphLaunch(runnable, stream));
}

void run(bool with_clusters) {
    int* out = nullptr;
    int* device_weights = nullptr;
    cudaStream_t stream = nullptr;
    check(cudaMalloc(&out, n * sizeof(int)));
    check(cudaMalloc(&device_weights, sizeof weights));
    check(cudaMemcpy(device_weights, weights, sizeof weights, cudaMemcpyHostToDevice));
    check(cudaStreamCreate(&stream));
    const auto weighed = [](int i) { return i * weights[i % 4]; };

    as_graph(stream, [&] {
        const warpfit::Client client;
        client.kernel("never-registered", {"n"}).plan({n});
        client.kernel("weigh", {"n"}).launch(stream, {n}, out, device_weights, 0, n);
    });
    report("first lookup and launch inside a capture", out, weighed);

    const warpfit::Client client;
    const auto weigh = client.kernel("weigh", {"n"});
    std::thread([&] { weigh.launch(stream, {n}, out, device_weights, 0, n); }).join();
    report("launch from a thread with no context", out, weighed);

    int* values = nullptr;
    check(cudaMalloc(&values, n * sizeof(int)));
    weigh.launch(stream, {n}, values, device_weights, 0, n);
    client.kernel("gather", {"n"}).launch(stream, {n}, Mesh{n, out, 0, {{5, 7}, values}});
    report("a struct that holds pointers", out,
           [&](int i) { return weighed(n - 1 - i) * (i % 2 == 0 ? 5 : 7); });

    if (with_clusters) {
        const auto served = client.kernel("handshake", {"n"});
        served.launch(stream, {n}, out, 10, n);
        report("served variant with every attribute", out, [](int i) { return i + 12; });

        int value = 20;
        as_graph(stream, [&] {
            served.launch(stream, {n}, out, value, n);
            value = -1;
        });
        report("a graph keeps a constant's value", out, [](int i) { return i + 22; });

        check(warpfit::launch(served.plan({n}).value(), handshake, stream, out, n));
        report("own kernel with every attribute", out, [](int i) { return i + 2; });
    }

    check(cudaDeviceReset());
    check(cudaMalloc(&out, n * sizeof(int)));
    check(cudaMalloc(&device_weights, sizeof weights));
    check(cudaMemcpy(device_weights, weights, sizeof weights, cudaMemcpyHostToDevice));
    weigh.launch(nullptr, {n}, out, device_weights, 0, n);
    report("launch in a new context", out, weighed);
}

}  // namespace

int main(int argc, char**) {
    try {
        run(argc > 1);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
