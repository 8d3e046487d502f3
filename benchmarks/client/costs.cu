// What the client costs in a hot loop. Run `warpfit tune kernels/triad --size n=1024` first.
#include <cuda.h>
#include <sys/resource.h>
#include <warpfit/client.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <thread>

#define VEC 1
#include "../../kernels/triad/triad.cu"

namespace {

using Clock = std::chrono::steady_clock;
constexpr long long n = 1024;

void check(int status) {
    if (status != 0) {
        throw std::runtime_error("CUDA error " + std::to_string(status));
    }
}

template <class Call>
double nanoseconds_each(long calls, const Call& call) {
    const auto start = Clock::now();
    for (long turn = 0; turn < calls; ++turn) {
        call(turn);
    }
    return std::chrono::duration<double, std::nano>(Clock::now() - start).count() / calls;
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

void plan_or_throw(const warpfit::Kernel& kernel, long long size) {
    if (!kernel.plan({size})) {
        throw std::runtime_error(kernel.explain({size}));
    }
}

/// Returns the API's nanoseconds.
double compare_with_occupancy_api(const warpfit::Kernel& kernel) {
    std::vector<double> api, one_size, many_sizes;
    for (int round = 0; round < 21; ++round) {
        api.push_back(nanoseconds_each(10'000, [](long) {
            int grid = 0, block = 0;
            check(cudaOccupancyMaxPotentialBlockSize(&grid, &block, triad));
        }));
        one_size.push_back(nanoseconds_each(500'000, [&](long) { plan_or_throw(kernel, n); }));
        many_sizes.push_back(nanoseconds_each(
            500'000, [&](long turn) { plan_or_throw(kernel, n + turn % 128 * 77); }));
    }
    std::printf("cudaOccupancyMaxPotentialBlockSize  %7.1f ns\n", median(api));
    std::printf("plan(), one size                    %7.1f ns, %.0fx faster\n", median(one_size),
                median(api) / median(one_size));
    std::printf("plan(), 128 sizes in turn           %7.1f ns, %.0fx faster\n", median(many_sizes),
                median(api) / median(many_sizes));
    return median(api);
}

double plans_per_second(const warpfit::Kernel& kernel, unsigned count) {
    constexpr long calls = 20'000'000;
    const double elapsed_ns = nanoseconds_each(1, [&](long) {
        std::vector<std::thread> threads;
        for (unsigned thread = 0; thread < count; ++thread) {
            threads.emplace_back(
                [&] { nanoseconds_each(calls, [&](long) { plan_or_throw(kernel, n); }); });
        }
        for (std::thread& thread : threads) {
            thread.join();
        }
    });
    return 1e9 * count * calls / elapsed_ns;
}

void scale_with_threads(const warpfit::Kernel& kernel) {
    const double alone = plans_per_second(kernel, 1);
    for (unsigned count = 2; count <= std::min(16U, std::thread::hardware_concurrency());
         count *= 2) {
        std::printf("plan() on %2u threads                %7.1fx one thread's rate\n", count,
                    plans_per_second(kernel, count) / alone);
    }
}

void ask_for_new_sizes(const warpfit::Kernel& kernel, double api_ns) {
    const auto peak_kib = [] {
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        return usage.ru_maxrss;
    };
    constexpr long count = 4'000'000;
    // Steps of the golden ratio scatter them evenly over the decades from 1e6 to 1e10.
    std::vector<long long> scattered(count);
    for (long turn = 0; turn < count; ++turn) {
        scattered[turn] = std::llround(std::pow(10, 6 + 4 * std::fmod(turn * 0.6180339887, 1)));
    }
    const long before = peak_kib();
    const double growing_ns =
        nanoseconds_each(count, [&](long turn) { plan_or_throw(kernel, 100'000 + turn); });
    const double scattered_ns =
        nanoseconds_each(count, [&](long turn) { plan_or_throw(kernel, scattered[turn]); });
    std::printf("plan(), new sizes that grow by one  %7.1f ns, %.2f of the API\n", growing_ns,
                growing_ns / api_ns);
    std::printf("plan(), new sizes over four decades %7.1f ns, %.2f of the API\n", scattered_ns,
                scattered_ns / api_ns);
    std::printf("peak memory, after %ld of each  up %ld KiB\n", count, peak_kib() - before);
}

/// Short batches into an empty queue, in rotating order, so that only the host's work is timed.
void compare_with_raw_launches(const warpfit::Kernel& kernel) {
    float* data = nullptr;
    cudaStream_t stream = nullptr;
    cudaFunction_t function = nullptr;
    check(cudaMalloc(&data, 3 * n * sizeof(float)));
    check(cudaStreamCreate(&stream));
    check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(triad)));
    float *a = data, *b = a + n, *c = b + n, scale = 3;
    long long count = n;
    void* parameters[] = {&a, &b, &c, &scale, &count};
    const warpfit::LaunchPlan plan = kernel.launch(stream, {n}, a, b, c, scale, count);

    const auto batch = [&](int way) {
        check(cudaStreamSynchronize(stream));
        return nanoseconds_each(100, [&](long) {
            if (way == 0) {
                kernel.launch(stream, {n}, a, b, c, scale, count);
            } else if (way == 1) {
                triad<<<plan.grid, plan.block, 0, stream>>>(a, b, c, scale, count);
            } else {
                check(cuLaunchKernel(function, plan.grid.x, 1, 1, plan.block.x, 1, 1, 0, stream,
                                     parameters, nullptr));
            }
        });
    };
    std::vector<double> times[3];
    for (int round = 0; round < 3 * 1001; ++round) {
        const int way = (round + round / 3) % 3;
        times[way].push_back(batch(way));
    }
    const double ours = median(times[0]);
    std::printf("launch()                            %7.1f ns\n", ours);
    for (const int way : {1, 2}) {
        std::printf("%-35s %7.1f ns, launch() is %+.1f%%\n",
                    way == 1 ? "<<<...>>>" : "cuLaunchKernel", median(times[way]),
                    100 * (ours / median(times[way]) - 1));
    }
}

}  // namespace

int main() {
    try {
        check(cudaFree(nullptr));
        const warpfit::Client client;
        warpfit::KernelOptions options;
        options.defines = {{"VEC", VEC}};
        const warpfit::Kernel kernel = client.kernel("triad", {"n"}, options);
        const double api_ns = compare_with_occupancy_api(kernel);
        scale_with_threads(kernel);
        ask_for_new_sizes(kernel, api_ns);
        compare_with_raw_launches(kernel);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
