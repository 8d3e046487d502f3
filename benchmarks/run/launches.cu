// Prints the milliseconds that the first launch takes, and then the nanoseconds of host time for a
// launch of each of two kernels. Only the first kernel has much to gain. costs.py runs it.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int n = 1 << 17;

__global__ void narrow(float* y, const float* x, float factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += factor * x[i];
}

__global__ void single(float* y, const float* x, float factor) { y[0] += factor * x[0]; }

template <class Call>
double nanoseconds_of(const Call& call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
        .count();
}

/// A burst is too short to fill the driver's queue, so the host never waits for the GPU.
template <class Launch>
double median_launch_ns(const Launch& launch) {
    constexpr int burst = 100;
    std::vector<double> each(51);
    for (double& time : each) {
        cudaDeviceSynchronize();
        time = nanoseconds_of([&] {
            for (int turn = 0; turn < burst; ++turn) {
                launch();
            }
        });
    }
    std::sort(each.begin(), each.end());
    return each[each.size() / 2] / burst;
}

int main() {
    float *x = nullptr, *y = nullptr;
    const std::vector<float> ones(n, 1);
    for (float** array : {&x, &y}) {
        cudaMalloc(array, n * sizeof(float));
        cudaMemcpy(*array, ones.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    }
    const auto launch_narrow = [&] { narrow<<<n / 8, 8>>>(y, x, 2); };
    const double first_ns = nanoseconds_of(launch_narrow);
    const double narrow_ns = median_launch_ns(launch_narrow);
    const double single_ns = median_launch_ns([&] { single<<<1, 1>>>(y, x, 2); });
    std::printf("%.3f %.1f %.1f\n", first_ns / 1e6, narrow_ns, single_ns);
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
