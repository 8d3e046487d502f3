#pragma once

#include <warpfit/loop.h>

#include <atomic>
#include <functional>
#include <random>
#include <vector>

#include "core/launch.hpp"
#include "loops/loop_table.hpp"

namespace warpfit::testing {

struct SimulatedLaunch {
    Dim3 grid;
    Dim3 block;
    bool settled = false;
    bool timed = false;

    bool same_shape(const SimulatedLaunch& other) const {
        return grid == other.grid && block == other.block;
    }
};

/// A stream of a GPU with 100 multiprocessors, on which nothing finishes until `drain`. It plays
/// the part of <warpfit/parallel.hpp> and of the vendor's runtime.
class SimulatedStream {
public:
    using Model = std::function<double(const Dim3& grid, const Dim3& block)>;

    /// `time_us` gives the true time of a launch.
    SimulatedStream(int rank, const Dim3& extents, Model time_us);

    SimulatedLaunch launch(loops::LoopTable& table);
    void drain() { finished_us_ = clock_us_; }
    /// Launches and drains until the loop has settled, at most 1,000 times.
    std::vector<SimulatedLaunch> settle(loops::LoopTable& table);

    double time_us(const SimulatedLaunch& launch) const {
        return time_us_(launch.grid, launch.block);
    }

    warpfit_loop call;
    warpfit_loop_traits traits;
    double noise = 0;  ///< Each launch takes longer by this fraction, on average.
    std::mt19937 random{1};
    bool capturing = false;
    bool events_fail = false;
    bool refuses_launches = false;
    std::atomic<int> live_events = 0;
    std::atomic<int> runtime_calls = 0;
    std::atomic<int> calls_on_events = 0;

private:
    static SimulatedStream& of(void* stream);
    static const warpfit_loop_runtime runtime;

    Model time_us_;
    double clock_us_ = 0;
    std::atomic<double> finished_us_ = -1;
};

}  // namespace warpfit::testing
