// Prints the milliseconds that the first launch takes. Then come two lines of host times in
// nanoseconds: for launches that follow another kernel's, and for those that repeat the last. Each
// line has the time of the first kind of launch in main(), and what each other kind takes beyond
// that. costs.py runs it, and names the kinds.
// Usage: run_launches [untuned]. With the argument, two kinds are ones that no variant may serve.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

constexpr int n = 1 << 17;

__global__ void narrow(float* y, const float* x, float factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += factor * x[i];
}

/// It sums in memory, so its best variant needs `y` to be apart from the other three arrays.
__global__ void summing(float* y, const float* x, const float* a, const float* b, int terms) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < terms; ++k) {
        y[i] += a[k] * x[i] + b[k];
    }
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

/// One time for each kind of launch.
using Round = std::vector<double>;

/// Each kind is launched twice, after another kernel. The driver's pace drifts within microseconds
/// and depends on a launch's place in its queue, so every launch is timed alone, and each burst has
/// the kinds in a new order. A burst is too short to fill the queue, and the GPU is busy
/// throughout, so the kernels' own times play no part.
std::array<std::vector<Round>, 2> time_rounds(const std::vector<std::function<void()>>& kinds) {
    constexpr int rounds = 3000;
    constexpr int rounds_in_burst = 4;
    std::array<std::vector<Round>, 2> times;
    times.fill(std::vector(rounds, Round(kinds.size())));
    std::vector<std::size_t> order(kinds.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);
    for (int round = 0; round < rounds; ++round) {
        if (round % rounds_in_burst == 0) {
            std::shuffle(order.begin(), order.end(), random);
            cudaDeviceSynchronize();
            keep_busy<<<1, 1>>>(1'200'000);
        }
        for (const std::size_t kind : order) {
            keep_busy<<<1, 1>>>(0);
            for (std::vector<Round>& each : times) {
                each[round][kind] = nanoseconds_of(kinds[kind]);
            }
        }
    }
    return times;
}

void print_medians(const std::vector<Round>& rounds) {
    for (std::size_t kind = 0; kind < rounds.front().size(); ++kind) {
        std::vector<double> times;
        for (const Round& round : rounds) {
            times.push_back(kind == 0 ? round[0] : round[kind] - round[0]);
        }
        std::sort(times.begin(), times.end());
        std::printf(" %.0f", times[times.size() / 2]);
    }
    std::printf("\n");
}

int main(int argc, char**) {
    const bool is_untuned = argc > 1;
    const int threads = is_untuned ? 16 : 8;
    float *x = nullptr, *y = nullptr, *a = nullptr, *b = nullptr;
    const std::vector<float> ones(n, 1);
    for (float** array : {&x, &y, &a, &b}) {
        cudaMalloc(array, n * sizeof(float));
        cudaMemcpy(*array, ones.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    }
    const auto launch_narrow = [&] { narrow<<<n / 8, 8>>>(y, x, 2); };
    const double first_ns = nanoseconds_of(launch_narrow);
    float factor = 2;
    void* parameters[] = {&y, &x, &factor};
    const cudaLaunchConfig_t config{n / 8, 8};
    int turn = 0;
    const auto launch_summing = [&](const float* input) {
        std::swap(a, b);
        summing<<<n / 256, 256>>>(y, input, a, b, 64);
    };
    const auto times = time_rounds({
        [&] { cudaLaunchCooperativeKernel(single, 1, 1, parameters); },
        launch_narrow,
        [&] { launch_summing(x); },
        [&] { narrow<<<n / 8 - ++turn % 2, 8>>>(y, x, 2); },
        [&] { cudaLaunchKernelEx(&config, narrow, y, x, 2); },
        [&] { single<<<1, 1>>>(y, x, 2); },
        [&] { narrow<<<n / threads, threads>>>(y, x, 2); },
        [&] { launch_summing(is_untuned ? y : x); },
    });
    std::printf("%.3f\n", first_ns / 1e6);
    std::for_each(times.begin(), times.end(), print_medians);
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
