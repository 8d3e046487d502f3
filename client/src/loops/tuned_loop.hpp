#pragma once

#include <warpfit/loop.h>

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "loops/shape_search.hpp"

namespace warpfit::loops {

/// Asks the runtime about a launch's kernel and device. Throws Failure.
LoopProblem describe_problem(const warpfit_loop& call);

/// One loop at one size class on one device: it shapes each launch, and times some of them. Any
/// number of threads may use it at once.
class TunedLoop {
public:
    /// Called after each step of the tuning, under the loop's lock.
    using Listener = std::function<void(const LoopProgress&)>;

    /// Throws InputError if no shape fits.
    explicit TunedLoop(LoopProblem problem, Listener listener = {});

    /// Takes over what another run has found, unless this one is further on. Returns whether it
    /// did: a shape that does not fit is ignored, whoever sent it.
    bool adopt(const LoopProgress& found);
    /// Keeps the best shape so far for good.
    void freeze();

    void begin(const warpfit_loop& call, warpfit_loop_launch& launch);
    void end(const warpfit_loop& call, const warpfit_loop_launch& launch, bool launched);

    const LoopProblem& problem() const { return problem_; }

private:
    /// A timed launch whose time has not been read.
    struct Timed {
        TunedLoop* loop;
        std::size_t candidate;
        double indices;
        void* start = nullptr;
        void* stop = nullptr;
        bool ended = false;
    };
    friend TunedLoop& loop_of(const warpfit_loop_launch& launch);

    LoopShape next_shape(const warpfit_loop& call, warpfit_loop_launch& launch);
    void collect_times(const warpfit_loop_runtime& runtime);
    void note_progress();

    const LoopProblem problem_;
    const Listener listener_;
    /// Once this is set, `progress_` never changes and may be read without the lock.
    std::atomic<bool> finished_ = false;
    std::mutex mutex_;
    LoopProgress progress_;
    std::unique_ptr<ShapeSearch> search_;  ///< Dropped when tuning ends.
    std::list<Timed> timed_;
    bool warm_ = false;
};

/// The loop that is timing a launch.
TunedLoop& loop_of(const warpfit_loop_launch& launch);

}  // namespace warpfit::loops
