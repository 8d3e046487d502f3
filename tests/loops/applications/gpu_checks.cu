// Builds for CUDA and for HIP. With the argument `shape`, it only prints how one loop settles,
// for the tests of what a run leaves to the next.

#include <atomic>
#include <chrono>
#include <future>
#include <thread>
#include <vector>

#include "portable_checks.hpp"

namespace gpu {

struct OwnStream {
    OwnStream() { CALL(StreamCreateWithFlags, &stream, WARPFIT_RT(StreamNonBlocking)); }
    ~OwnStream() { static_cast<void>(WARPFIT_RT(StreamDestroy)(stream)); }

    warpfit::LoopStream stream{};
};

constexpr Index count = 1 << 20;

warpfit::Launched increment(const char* name, int* values, warpfit::LoopStream stream) {
    return warpfit::parallel_for(name, count, [=] WARPFIT_DEVICE(Index i) { ++values[i]; }, stream);
}

warpfit::Launched add_up(const char* name, const int* values, int* sum,
                         warpfit::LoopStream stream) {
    return warpfit::parallel_reduce(
        name, count, sum, warpfit::Sum<int>{}, [=] WARPFIT_DEVICE(Index i) { return values[i]; },
        stream);
}

bool same_shape(const warpfit::Launched& a, const warpfit::Launched& b) {
    return std::equal(a.grid, a.grid + 3, b.grid) && std::equal(a.block, a.block + 3, b.block);
}

__global__ void visit_2d(int* visits, int nx, Index ny) {
    const Index x = blockIdx.x * blockDim.x + threadIdx.x;
    const Index y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < nx && y < ny) {
        ++visits[y * nx + x];
    }
}

/// Touches the last of its 300 bytes for each thread.
__global__ void __launch_bounds__(256) visit_through_shared(int* visits) {
    extern __shared__ volatile char tile[];
    tile[300 * threadIdx.x + 299] = 1;
    for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        visits[i] += tile[300 * threadIdx.x + 299];
    }
}

void the_first_launch_is_the_occupancy_apis() {
    const Shared<int> visits(count);
    int blocks = 0;
    int threads = 0;
    CALL(OccupancyMaxPotentialBlockSize, &blocks, &threads, visit_2d, 0, 0);
    const auto first = warpfit::launch_auto("first", count, {}, visit_2d, visits.begin(), count, 1);
    synchronise();
    REQUIRE(first.block[0] == static_cast<unsigned>(threads) && !first.settled);
}

void an_existing_kernel_is_covered_though_its_rows_outnumber_a_grids() {
    const int nx = 20;
    const int ny = 262144;
    const Shared<int> visits(nx * ny);
    const int launches = settle(
        [&] {
            return warpfit::launch_auto("tall", {nx, ny}, {}, visit_2d, visits.begin(), nx, ny);
        },
        [] {});
    REQUIRE(visits.all_equal(launches));
}

void launch_bounds_are_kept_and_large_shared_memory_is_opted_into() {
    const Shared<int> visits(count);
    const auto launch = [&](const warpfit::AutoOptions& options) {
        return warpfit::launch_auto("tile", count, options, visit_through_shared, visits.begin());
    };
    const int launches = settle([&] { return launch({nullptr, true, 50000, 300}); }, [] {});
    REQUIRE(visits.all_equal(launches));
    std::string message;
    try {
        launch({nullptr, true, 1 << 20, 300});
    } catch (const warpfit::LaunchError& error) {
        message = error.what();
    }
    REQUIRE(message.find("shared memory") != std::string::npos);
}

void indices_go_beyond_32_bits() {
    const Shared<Index> largest(1);
    warpfit::parallel_reduce("wide", 5000000000, largest.begin(), warpfit::Max<Index>{},
                             [] WARPFIT_DEVICE(Index i) { return i; });
    synchronise();
    REQUIRE(*largest.begin() == 4999999999);
}

void hundreds_of_launches_queue_behind_a_stream_that_is_held_up() {
    const Shared<int> values(count);
    const Shared<int> sum(1);
    const OwnStream own;
    const auto step = [&] {
        increment("queued", values.begin(), own.stream);
        add_up("queued", values.begin(), sum.begin(), own.stream);
    };
    step();
    struct Gate {
        std::promise<void> open;
        std::atomic<bool> passed{false};
    } gate;
    const auto hold = [](warpfit::LoopStream, warpfit::runtime::Status, void* pointer) {
        auto& held = *static_cast<Gate*>(pointer);
        held.open.get_future().wait_for(std::chrono::seconds(3));
        held.passed = true;
    };
    CALL(StreamAddCallback, own.stream, hold, &gate, 0);
    for (int index = 1; index < 120; ++index) {
        step();
    }
    const bool waited = gate.passed;
    gate.open.set_value();
    synchronise();
    REQUIRE(!waited && values.all_equal(120) && *sum.begin() == 120 * count);
}

void a_capture_tries_nothing_and_its_graph_replays() {
    const Shared<int> values(count);
    const Shared<int> sum(1);
    const OwnStream own;
    CALL(StreamBeginCapture, own.stream, WARPFIT_RT(StreamCaptureModeGlobal));
    const auto first = increment("captured", values.begin(), own.stream);
    bool steady = true;
    for (int index = 1; index < 10; ++index) {
        steady = same_shape(first, increment("captured", values.begin(), own.stream)) && steady;
    }
    add_up("captured", values.begin(), sum.begin(), own.stream);
    WARPFIT_RT(Graph_t) graph{};
    CALL(StreamEndCapture, own.stream, &graph);
    WARPFIT_RT(GraphExec_t) replay{};
    CALL(GraphInstantiateWithFlags, &replay, graph, 0);
    for (int index = 0; index < 3; ++index) {
        CALL(GraphLaunch, replay, own.stream);
    }
    synchronise();
    CALL(GraphExecDestroy, replay);
    CALL(GraphDestroy, graph);
    REQUIRE(steady && values.all_equal(30) && *sum.begin() == 30 * count);
}

void tuning_leaves_another_threads_capture_valid() {
    const Shared<int> values(count);
    const Shared<int> sum(1);
    const OwnStream captured;
    const OwnStream live;
    CALL(StreamBeginCapture, captured.stream, WARPFIT_RT(StreamCaptureModeGlobal));
    std::async(std::launch::async, [&] {
        for (int index = 0; index < 50; ++index) {
            increment("beside", values.begin(), live.stream);
            add_up("beside", values.begin(), sum.begin(), live.stream);
        }
    }).wait();
    WARPFIT_RT(Graph_t) graph{};
    CALL(StreamEndCapture, captured.stream, &graph);
    CALL(GraphDestroy, graph);
    synchronise();
    REQUIRE(values.all_equal(50) && *sum.begin() == 50 * count);
}

void threads_share_a_loop_on_all_devices() {
    int devices = 0;
    CALL(GetDeviceCount, &devices);
    const auto work = [](int device) {
        CALL(SetDevice, device);
        const Shared<int> values(count);
        const Shared<int> sum(1);
        const OwnStream own;
        for (int step = 1; step <= 60; ++step) {
            increment("shared", values.begin(), own.stream);
            add_up("shared", values.begin(), sum.begin(), own.stream);
            CALL(StreamSynchronize, own.stream);
            REQUIRE(*sum.begin() == step * count);
        }
    };
    std::vector<std::future<void>> threads;
    for (int thread = 0; thread < 4 * devices; ++thread) {
        threads.push_back(std::async(std::launch::async, work, thread % devices));
    }
    for (auto& thread : threads) {
        thread.get();
    }
}

void print_settled_shape() {
    const Shared<int> values(count);
    warpfit::Launched last;
    const int launches =
        settle([&] { return last = increment("kept", values.begin(), nullptr); }, [] {});
    std::printf("{\"launches\": %d, \"block\": %u, \"grid\": %u}\n", launches, last.block[0],
                last.grid[0]);
}

}  // namespace gpu

int main(int argc, char** argv) {
    using namespace gpu;
    if (argc > 1 && std::string(argv[1]) == "shape") {
        print_settled_shape();
        return 0;
    }
    return portable::run_checks() + RUN(the_first_launch_is_the_occupancy_apis) +
           RUN(an_existing_kernel_is_covered_though_its_rows_outnumber_a_grids) +
           RUN(launch_bounds_are_kept_and_large_shared_memory_is_opted_into) +
           RUN(indices_go_beyond_32_bits) +
           RUN(hundreds_of_launches_queue_behind_a_stream_that_is_held_up) +
           RUN(a_capture_tries_nothing_and_its_graph_replays) +
           RUN(tuning_leaves_another_threads_capture_valid) +
           RUN(threads_share_a_loop_on_all_devices);
}
