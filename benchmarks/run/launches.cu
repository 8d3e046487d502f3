// Prints the milliseconds that the first launch takes, and then the nanoseconds of host time for
// five kinds of launch. The first three are of a kernel that has much to gain: with one grid, with
// another grid each time, and in blocks of THREADS. Then come one of a kernel that has nothing to
// gain, and a cooperative one, which `warpfit run` never sees. costs.py runs it.
// Usage: run_launches [THREADS]
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

constexpr int n = 1 << 17;

__global__ void narrow(float* y, const float* x, float factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += factor * x[i];
}

__global__ void single(float* y, const float* x, float factor) { y[0] += factor * x[0]; }

__global__ void keep_busy(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

template <class Call>
double nanoseconds_of(const Call& call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
        .count();
}

/// The median for each kind, which take turns in a shuffled order. A burst is too short to fill the
/// driver's queue, and the GPU is busy throughout, so the kernels' own times play no part.
template <std::size_t kinds>
std::array<double, kinds> launch_ns(const std::array<std::function<void()>, kinds>& launches) {
    constexpr int burst = 50;
    constexpr int rounds = 101;
    std::array<std::array<double, rounds>, kinds> times;
    std::array<std::size_t, kinds> order;
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);
    for (int round = 0; round < rounds; ++round) {
        std::shuffle(order.begin(), order.end(), random);
        for (const std::size_t kind : order) {
            cudaDeviceSynchronize();
            keep_busy<<<1, 1>>>(500'000);
            times[kind][round] = nanoseconds_of([&] {
                for (int turn = 0; turn < burst; ++turn) {
                    launches[kind]();
                }
            });
        }
    }
    std::array<double, kinds> medians;
    for (std::size_t kind = 0; kind < kinds; ++kind) {
        std::sort(times[kind].begin(), times[kind].end());
        medians[kind] = times[kind][rounds / 2] / burst;
    }
    return medians;
}

int main(int argc, char** argv) {
    const int threads = argc > 1 ? std::atoi(argv[1]) : 8;
    float *x = nullptr, *y = nullptr;
    const std::vector<float> ones(n, 1);
    for (float** array : {&x, &y}) {
        cudaMalloc(array, n * sizeof(float));
        cudaMemcpy(*array, ones.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    }
    const auto launch_narrow = [&] { narrow<<<n / 8, 8>>>(y, x, 2); };
    const double first_ns = nanoseconds_of(launch_narrow);
    float factor = 2;
    void* parameters[] = {&y, &x, &factor};
    int turn = 0;
    const auto times_ns = launch_ns<5>(
        {launch_narrow, [&] { narrow<<<n / 8 - ++turn % 2, 8>>>(y, x, 2); },
         [&] { narrow<<<n / threads, threads>>>(y, x, 2); }, [&] { single<<<1, 1>>>(y, x, 2); },
         [&] { cudaLaunchCooperativeKernel(single, 1, 1, parameters); }});
    std::printf("%.3f", first_ns / 1e6);
    for (const double time_ns : times_ns) {
        std::printf(" %.1f", time_ns);
    }
    std::printf("\n");
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
