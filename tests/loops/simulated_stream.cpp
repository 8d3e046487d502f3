#include "simulated_stream.hpp"

#include <algorithm>
#include <utility>

namespace warpfit::testing {
namespace {

struct Event {
    SimulatedStream* stream;
    double time_us;
};

}  // namespace

SimulatedStream& SimulatedStream::of(void* stream) {
    auto& simulated = *static_cast<SimulatedStream*>(stream);
    ++simulated.runtime_calls;
    return simulated;
}

const warpfit_loop_runtime SimulatedStream::runtime = {
    .backend = "cuda",
    .describe = [](const warpfit_loop* loop, warpfit_loop_traits* traits) -> const char* {
        *traits = of(loop->stream).traits;
        return traits->sm_count > 0 ? nullptr : "no kernel image is available";
    },
    .blocks_per_sm =
        [](const warpfit_loop* loop, int threads) {
            const int shared = loop->shared_bytes + loop->shared_bytes_per_thread * threads;
            return std::min({32, 2048 / threads, 100000 / std::max(shared, 1)});
        },
    .is_capturing = [](void* stream) -> int { return of(stream).capturing; },
    .record_event = [](void* pointer) -> void* {
        SimulatedStream& stream = of(pointer);
        ++stream.calls_on_events;
        if (stream.events_fail) {
            return nullptr;
        }
        ++stream.live_events;
        return new Event{&stream, stream.clock_us_};
    },
    .elapsed_us = [](void* start, void* stop, double* time_us) -> int {
        const Event& last = *static_cast<Event*>(stop);
        ++of(last.stream).calls_on_events;
        *time_us = last.time_us - static_cast<Event*>(start)->time_us;
        return last.time_us <= last.stream->finished_us_;
    },
    .destroy_event =
        [](void* event) {
            --of(static_cast<Event*>(event)->stream).live_events;
            delete static_cast<Event*>(event);
        },
};

SimulatedStream::SimulatedStream(int rank, const Dim3& extents, Model time_us)
    : call{.runtime = &runtime,
           .name = "loop",
           .stream = this,
           .extents = {extents.x, extents.y, extents.z},
           .rank = rank,
           .kind = WARPFIT_LOOP_STRIDE},
      traits{.sm_count = 100,
             .warp_size = 32,
             .max_block = {1024, 1024, 64},
             .max_grid = {2147483647, 65535, 65535},
             .max_threads = 1024,
             .registers = 32},
      time_us_(std::move(time_us)) {}

SimulatedLaunch SimulatedStream::launch(loops::LoopTable& table) {
    warpfit_loop_launch shape{};
    table.begin(call, shape);
    const SimulatedLaunch launch{{shape.grid[0], shape.grid[1], shape.grid[2]},
                                 {shape.block[0], shape.block[1], shape.block[2]},
                                 shape.settled != 0,
                                 shape.trial != nullptr};
    if (!refuses_launches) {
        clock_us_ += time_us(launch) * (1 + noise * std::exponential_distribution<>()(random));
    }
    if (launch.timed) {
        loops::loop_of(shape).end(call, shape, !refuses_launches);
    }
    return launch;
}

std::vector<SimulatedLaunch> SimulatedStream::settle(loops::LoopTable& table) {
    std::vector<SimulatedLaunch> launches;
    do {
        launches.push_back(launch(table));
        drain();
    } while (!launches.back().settled && launches.size() < 1000);
    return launches;
}

}  // namespace warpfit::testing
