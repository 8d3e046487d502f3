// Prints the milliseconds that the first launch takes, and the nanoseconds of a later one that goes
// straight to the driver. Then come two lines of what a launch takes beyond that when it is made as
// programs make it: after another kernel's, and repeating the last. Each line has a figure for each
// kind of launch in main(). costs.py runs it, and names the kinds.
// Usage: run_launches [CUkernel | CUfunction]. The argument says how the launches name their
// kernels, and makes two kinds into ones that no variant may serve. Leave it out for `optimize`.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

#include "launch_calls.hpp"

constexpr int n = 1 << 17;
constexpr int most_shift = 4096;  ///< Of a pointer that moves within its array.

__global__ void narrow(float* y, const float* x, float factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += factor * x[i];
}

/// Only one kind of launch is of this kernel, so its variant's data has left the processor's
/// caches.
__global__ void seldom(float* y, const float* x, float factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] -= factor * x[i];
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

struct Kind {
    std::function<void(const LaunchCalls&)> launch;
    std::function<void()> prepare = [] {};  ///< It comes before each launch, and is not timed.
};

constexpr int rounds = 3000;
constexpr int rounds_in_burst = 2;
enum Way { direct, usual, ways };
enum Place { alternating, repeated, places };

/// The times of one kind of launch, in each round.
using Times = std::array<std::array<std::array<double, rounds>, places>, ways>;

/// For `<<<>>>`, the runtime passes a CUkernel. Programs that load modules have a CUfunction.
template <class Source>
CUfunction handle_of(Source* source, bool as_function) {
    if (as_function) {
        CUfunction function = nullptr;
        cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(source));
        return function;
    }
    cudaKernel_t kernel = nullptr;
    cudaGetKernel(&kernel, source);
    return reinterpret_cast<CUfunction>(kernel);
}

template <class... Arguments>
void launch(const LaunchCalls& calls, CUfunction kernel, unsigned blocks, unsigned threads,
            Arguments... arguments) {
    void* parameters[] = {&arguments...};
    calls.plain(kernel, blocks, 1, 1, threads, 1, 1, 0, nullptr, parameters, nullptr);
}

/// In each round and way, each kind is launched twice, after another kernel. The driver's pace
/// drifts within microseconds and depends on a launch's place in its queue, so every launch is
/// timed alone, and each burst has a new order. A burst is too short to fill the queue, and the GPU
/// is busy throughout, so the kernels' own times play no part.
std::vector<Times> time_rounds(const std::vector<Kind>& kinds) {
    const std::array<LaunchCalls, ways> calls{launch_calls(address_in), launch_calls(dlsym)};
    std::vector<Times> times(kinds.size());
    std::vector<std::size_t> order(kinds.size() * ways);
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(
        std::random_device{}());  // One order would favour some kinds in every process.
    for (int round = 0; round < rounds; ++round) {
        if (round % rounds_in_burst == 0) {
            std::shuffle(order.begin(), order.end(), random);
            cudaDeviceSynchronize();
            keep_busy<<<1, 1>>>(1'400'000);
        }
        for (const std::size_t index : order) {
            const Kind& kind = kinds[index / ways];
            keep_busy<<<1, 1>>>(0);
            for (auto& each : times[index / ways][index % ways]) {
                kind.prepare();
                each[round] = nanoseconds_of([&] { kind.launch(calls[index % ways]); });
            }
        }
    }
    return times;
}

double median_of(std::array<double, rounds> values) {
    std::sort(values.begin(), values.end());
    return values[rounds / 2];
}

void print_added(const std::vector<Times>& times, Place place) {
    for (const Times& kind : times) {
        std::array<double, rounds> added{};
        for (int round = 0; round < rounds; ++round) {
            added[round] = kind[usual][place][round] - kind[direct][place][round];
        }
        std::printf(" %.0f", median_of(added));
    }
    std::printf("\n");
}

int main(int argc, char** argv) {
    const bool is_untuned = argc > 1;
    const bool as_function = is_untuned && std::string_view(argv[1]) == "CUfunction";
    const int threads = is_untuned ? 16 : 8;
    float *x = nullptr, *y = nullptr, *a = nullptr, *b = nullptr, *temporary = nullptr;
    const std::vector<float> ones(n + most_shift, 1);
    const std::size_t bytes = ones.size() * sizeof(float);
    for (float** array : {&x, &y, &a, &b, &temporary}) {
        cudaMallocAsync(array, bytes, nullptr);
        cudaMemcpy(*array, ones.data(), bytes, cudaMemcpyHostToDevice);
    }
    const auto allocate_anew = [&] {
        cudaFreeAsync(temporary, nullptr);
        cudaMallocAsync(&temporary, bytes, nullptr);
    };
    float factor = 2;
    const double first_ns = nanoseconds_of([&] { narrow<<<n / 8, 8>>>(y, x, factor); });

    const CUfunction narrow_kernel = handle_of(narrow, as_function);
    const CUfunction summing_kernel = handle_of(summing, as_function);
    const CUfunction single_kernel = handle_of(single, as_function);
    const CUfunction seldom_kernel = handle_of(seldom, as_function);
    const CUlaunchConfig config{n / 8, 1, 1, 8, 1, 1};
    void* parameters[] = {&y, &x, &factor};
    int turn = 0;
    int shift = 0;
    const auto launch_summing = [&](const LaunchCalls& calls, const float* input) {
        std::swap(a, b);
        launch(calls, summing_kernel, n / 256, 256, y, input, a, b, 64);
    };
    const std::vector<Times> times = time_rounds({
        {[&](auto& calls) { launch(calls, narrow_kernel, n / 8, 8, y, x, factor); }},
        {[&](auto& calls) { launch_summing(calls, x); }},
        {[&](auto& calls) { launch_summing(calls, temporary); }, allocate_anew},
        {[&](auto& calls) { launch_summing(calls, x + ++shift % most_shift); }},
        {[&](auto& calls) {
            launch(calls, narrow_kernel, n / 8 - 1 - ++turn % 2, 8, y, x, factor);
        }},
        {[&](auto& calls) { calls.extended(&config, narrow_kernel, parameters, nullptr); }},
        {[&](auto& calls) { launch(calls, seldom_kernel, n / 8, 8, y, x, factor); }},
        {[&](auto& calls) { launch(calls, single_kernel, 1, 1, y, x, factor); }},
        {[&](auto& calls) { launch(calls, narrow_kernel, n / threads, threads, y, x, factor); }},
        {[&](auto& calls) { launch_summing(calls, is_untuned ? y : x); }},
    });
    std::printf("%.3f %.0f\n", first_ns / 1e6, median_of(times.front()[direct][repeated]));
    print_added(times, alternating);
    print_added(times, repeated);
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
