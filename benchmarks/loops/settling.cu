// How close parallel_for comes to the best of all launches, and after how many of its own.
// Usage: loop_settling [FILE]     FILE receives every timed launch, as CSV.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "eight_loops.hpp"

namespace {

using eight_loops::Index;
using warpfit::runtime::check;

constexpr int repeats = 5;  // Tunings of each loop, each from nothing.

struct Shape {
    dim3 grid;
    dim3 block;
    double time_us = 0;
};

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

/// Launches parallel_for's kernel by hand. It shares no code with the tuner.
template <std::size_t Rank, class Body>
struct RawLoop {
    warpfit::loops::Range<Rank> range;
    Body body;

    static auto kernel() { return warpfit::kernels::loop<Rank, Body>; }

    double time_us(const Shape& shape, int launches) const {
        static cudaEvent_t start, stop;
        if (start == nullptr) {
            cudaEventCreate(&start);
            cudaEventCreate(&stop);
        }
        for (int launch = -1; launch < launches; ++launch) {
            kernel()<<<shape.grid, shape.block>>>(range, body);
            if (launch < 0) {
                cudaEventRecord(start);
            }
        }
        cudaEventRecord(stop);
        check("raw", cudaEventSynchronize(stop));
        check("raw", cudaGetLastError());
        float time_ms = 0;
        cudaEventElapsedTime(&time_ms, start, stop);
        return 1e3 * time_ms / launches;
    }

    /// At most `blocks` blocks, taken from the outer axes first.
    Shape shape(dim3 block, Index blocks = INT64_MAX) const {
        const Index x = std::min(ceil_div(range.along(0), block.x), blocks);
        const Index y = std::min(ceil_div(range.along(1), block.y), blocks / x);
        const Index z = std::min(ceil_div(range.along(2), block.z), blocks / (x * y));
        return {dim3(x, y, z), block};
    }

    Shape plain(unsigned threads) const {
        return shape(Rank == 1 ? dim3(threads) : dim3(32, threads / 32));
    }

    Shape by_occupancy() const {
        int blocks = 0;
        int threads = 0;
        check("raw", cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel()));
        return plain(threads);
    }

    /// Every number of warps in one dimension, and every block of powers of two in more.
    std::vector<dim3> blocks() const {
        std::vector<dim3> all;
        for (unsigned z = 1; z <= (Rank > 2 ? 64 : 1); z *= 2) {
            for (unsigned y = 1; y <= (Rank > 1 ? 1024 : 1); y *= 2) {
                for (unsigned x = Rank > 1 ? 1 : 32; x * y * z <= 1024; x += Rank > 1 ? x : 32) {
                    if (x * y * z >= 32) {
                        all.emplace_back(x, y, z);
                    }
                }
            }
        }
        return all;
    }

    /// For each block: 1 to 64 indices for a thread, and half a wave to 16 waves.
    std::vector<Shape> shapes(int sm_count) const {
        std::vector<Shape> all;
        for (const dim3 block : blocks()) {
            int resident = 0;
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel(),
                                                          block.x * block.y * block.z, 0);
            const dim3 full = shape(block).grid;
            const Index tiles = Index{full.x} * full.y * full.z;
            for (Index each = 1; resident > 0 && each <= 64; each *= 2) {
                all.push_back(shape(block, ceil_div(tiles, each)));
                const Index wave_blocks = ceil_div(resident * each, 2) * sm_count;
                if (each <= 32 && wave_blocks < tiles) {
                    all.push_back(shape(block, wave_blocks));
                }
            }
        }
        return all;
    }

    /// Times the shapes in turns, so that they share any drift.
    void retime(std::vector<Shape>& shapes) const {
        std::vector<std::vector<double>> times(shapes.size());
        for (int round = 0; round < 7; ++round) {
            for (std::size_t index = 0; index < shapes.size(); ++index) {
                times[index].push_back(time_us(shapes[index], 4));
            }
        }
        for (std::size_t index = 0; index < shapes.size(); ++index) {
            shapes[index].time_us = median(times[index]);
        }
    }
};

bool faster(const Shape& a, const Shape& b) { return a.time_us < b.time_us; }

struct Comparison {
    int sm_count = 0;
    std::FILE* recording = nullptr;
    double log_gain_over_256 = 0;
    double log_gain_over_occupancy = 0;
    int loops = 0;

    /// Like an application that reads a result after each launch, or queues `batch` at a time.
    template <std::size_t Rank, class Body>
    static Shape settle(const std::string& name, const warpfit::Extent (&extents)[Rank],
                        const Body& body, int batch, int& launches) {
        for (launches = 1;; ++launches) {
            const auto [grid, block, settled] = warpfit::parallel_for(name.c_str(), extents, body);
            if (launches % batch == 0 || settled) {
                check(name.c_str(), cudaDeviceSynchronize());
            }
            if (settled) {
                return {dim3(grid[0], grid[1], grid[2]), dim3(block[0], block[1], block[2])};
            }
        }
    }

    template <std::size_t Rank, class Body>
    std::vector<Shape> finalists(const char* name, const RawLoop<Rank, Body>& raw) const {
        std::vector<Shape> all = raw.shapes(sm_count);
        for (Shape& shape : all) {
            shape.time_us = raw.time_us(shape, 1);
            if (recording != nullptr) {
                std::fprintf(recording, "%s,%u,%u,%u,%u,%u,%u,%.2f\n", name, shape.block.x,
                             shape.block.y, shape.block.z, shape.grid.x, shape.grid.y, shape.grid.z,
                             shape.time_us);
            }
        }
        std::sort(all.begin(), all.end(), faster);
        std::printf("| %s | %zu ", name, all.size());
        all.resize(20);
        return all;
    }

    template <std::size_t Rank, class Body>
    void operator()(const char* name, const warpfit::Extent (&extents)[Rank], const Body& body) {
        const RawLoop<Rank, Body> raw{{name, extents}, body};
        std::vector<Shape> shapes;
        int most_launches = 0;
        for (int repeat = 0; repeat < repeats; ++repeat) {
            int launches = 0;
            shapes.push_back(settle(name + std::to_string(repeat), extents, body, 1, launches));
            most_launches = std::max(most_launches, launches);
        }
        int queued_launches = 0;
        shapes.push_back(settle(name + std::string("queued"), extents, body, 50, queued_launches));
        shapes.push_back(raw.plain(256));
        shapes.push_back(raw.by_occupancy());
        for (const Shape& finalist : finalists(name, raw)) {
            shapes.push_back(finalist);
        }
        raw.retime(shapes);

        const double best = std::min_element(shapes.begin(), shapes.end(), faster)->time_us;
        std::sort(shapes.begin(), shapes.begin() + repeats, faster);
        const Shape& typical = shapes[repeats / 2];
        const auto behind = [&](int index) { return 100 * (shapes[index].time_us / best - 1); };
        const double over_256 = shapes[repeats + 1].time_us / typical.time_us;
        const double over_occupancy = shapes[repeats + 2].time_us / typical.time_us;
        std::printf("| %.1f | %ux%ux%u, %u | %d | %.1f%% | %.1f%% | %.1f%% (%d) | %.2f | %.2f |\n",
                    best, typical.block.x, typical.block.y, typical.block.z,
                    typical.grid.x * typical.grid.y * typical.grid.z, most_launches,
                    behind(repeats / 2), behind(repeats - 1), behind(repeats), queued_launches,
                    over_256, over_occupancy);
        std::fflush(stdout);
        log_gain_over_256 += std::log(over_256);
        log_gain_over_occupancy += std::log(over_occupancy);
        ++loops;
    }
};

void fill(float* values, Index count) {
    warpfit::parallel_for("fill", count, [=] WARPFIT_DEVICE(Index i) {
        std::uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15U;
        bits = (bits ^ (bits >> 31U)) * 0xbf58476d1ce4e5b9U;
        values[i] = static_cast<float>(bits >> 40U) / (1 << 24);
    });
}

}  // namespace

int main(int argc, char** argv) {
    setenv("WARPFIT_LOOPS", "none", 1);
    constexpr Index side = 6144;
    float* in = nullptr;
    float* out = nullptr;
    check("setup", cudaMalloc(&in, side * side * sizeof(float)));
    check("setup", cudaMalloc(&out, side * side * sizeof(float)));
    fill(in, side * side);

    Comparison comparison;
    comparison.recording = argc > 1 ? std::fopen(argv[1], "w") : nullptr;
    cudaDeviceGetAttribute(&comparison.sm_count, cudaDevAttrMultiProcessorCount, 0);
    std::puts(
        "| Loop | Shapes | Best, us | Settled block, blocks | Launches | Behind, median | Worst "
        "| Queued (launches) | Gain over 256 | Over occupancy API |\n"
        "|---|---|---|---|---|---|---|---|---|---|");
    eight_loops::for_each_loop({in, out, side}, comparison);
    std::printf("Geometric means: %.2f over 256 threads, %.2f over the occupancy API\n",
                std::exp(comparison.log_gain_over_256 / comparison.loops),
                std::exp(comparison.log_gain_over_occupancy / comparison.loops));
}
