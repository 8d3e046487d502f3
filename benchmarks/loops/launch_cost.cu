// What a settled launch costs the host, against the same work launched by hand in the same shape.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <warpfit/parallel.hpp>

namespace {

using Index = std::int64_t;
using warpfit::runtime::check;

__global__ void scale(float* values, Index count, float factor) {
    const Index stride = Index{gridDim.x} * blockDim.x;
    for (Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
        values[i] *= factor;
    }
}

/// Few enough launches that the driver's queue never fills.
template <class Launch>
double ns_per_launch(const Launch& launch) {
    constexpr int launches = 200;
    const auto start = std::chrono::steady_clock::now();
    for (int index = 0; index < launches; ++index) {
        launch();
    }
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    check("launch cost", cudaDeviceSynchronize());
    return time.count() / launches;
}

double median(std::vector<double>& values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

/// `raw` takes the grid and the block on which `tuned` has settled.
template <class Tuned, class Raw>
void compare(const char* name, const Tuned& tuned, const Raw& raw) {
    warpfit::Launched shape;
    do {
        shape = tuned();
        check(name, cudaDeviceSynchronize());
    } while (!shape.settled);
    const auto by_hand = [&] { raw(shape.grid[0], shape.block[0]); };
    std::vector<double> tuned_ns;
    std::vector<double> raw_ns;
    for (int round = 0; round < 601; ++round) {
        for (const bool ours : {round % 2 == 0, round % 2 != 0}) {
            ours ? tuned_ns.push_back(ns_per_launch(tuned))
                 : raw_ns.push_back(ns_per_launch(by_hand));
        }
    }
    std::printf("| %s | %.0f | %.0f | %+.1f%% |\n", name, median(raw_ns), median(tuned_ns),
                100 * (median(tuned_ns) / median(raw_ns) - 1));
}

void compare_all(float* values, Index count, cudaStream_t stream) {
    const float factor = 1;
    const auto raw_scale = [&](unsigned grid, unsigned block) {
        scale<<<grid, block, 0, stream>>>(values, count, factor);
    };
    const auto body = [=] WARPFIT_DEVICE(Index i) { values[i] *= factor; };
    compare(
        "parallel_for", [&] { return warpfit::parallel_for("scale", count, body, stream); },
        raw_scale);
    const warpfit::loops::Range<1> indices("scale", {count});
    compare(
        "parallel_for, against its own kernel",
        [&] { return warpfit::parallel_for("scale", count, body, stream); },
        [&](unsigned grid, unsigned block) {
            warpfit::kernels::loop<<<grid, block, 0, stream>>>(indices, body);
        });
    compare(
        "launch_auto",
        [&] {
            return warpfit::launch_auto("scale", count, {stream}, scale, values, count, factor);
        },
        raw_scale);

    float* result = values + count;
    float* partials = result + 1;
    const warpfit::Sum<float> sum;
    const warpfit::loops::Range<1> range("sum", {count});
    const auto term = [=] WARPFIT_DEVICE(Index i) { return values[i]; };
    compare(
        "parallel_reduce",
        [&] { return warpfit::parallel_reduce("sum", count, result, sum, term, stream); },
        [&](unsigned grid, unsigned block) {
            warpfit::kernels::reduce<<<grid, block, block * sizeof(float), stream>>>(
                range, partials, sum, term);
            warpfit::finish_reduction("sum", partials, grid, result, sum, stream);
        });
}

}  // namespace

int main() {
    setenv("WARPFIT_LOOPS", "none", 1);
    constexpr Index count = 1 << 18;
    float* values = nullptr;
    cudaStream_t stream = nullptr;
    check("setup", cudaMalloc(&values, 2 * count * sizeof(float)));
    check("setup", cudaMemset(values, 0, 2 * count * sizeof(float)));
    check("setup", cudaStreamCreate(&stream));
    std::puts("| Call | By hand, ns | Settled, ns | More |\n|---|---|---|---|");
    compare_all(values, count, stream);
}
