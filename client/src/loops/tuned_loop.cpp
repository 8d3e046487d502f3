#include "loops/tuned_loop.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace warpfit::loops {
namespace {

static_assert(static_cast<int>(LoopKind::cover) == WARPFIT_LOOP_COVER &&
              static_cast<int>(LoopKind::stride) == WARPFIT_LOOP_STRIDE &&
              static_cast<int>(LoopKind::reduce) == WARPFIT_LOOP_REDUCE);

/// Events resolve half a microsecond, and may read zero.
constexpr double shortest_time_us = 0.5;

template <class Integer>
Dim3 dim_of(const Integer (&values)[3]) {
    return {values[0], values[1], values[2]};
}

void copy_to(std::uint32_t (&values)[3], const Dim3& dim) {
    values[0] = dim.x;
    values[1] = dim.y;
    values[2] = dim.z;
}

}  // namespace

LoopProblem describe_problem(const warpfit_loop& call) {
    warpfit_loop_traits traits{};
    if (const char* reason = call.runtime->describe(&call, &traits)) {
        throw Failure(reason);
    }
    LoopProblem problem{
        .kind = static_cast<LoopKind>(call.kind),
        .rank = call.rank,
        .extents = dim_of(call.extents),
        .sm_count = traits.sm_count,
        .limits = {.warp_size = traits.warp_size,
                   .max_threads_per_block = traits.max_threads,
                   .max_block = dim_of(traits.max_block),
                   .max_grid = dim_of(traits.max_grid)},
        .kernel = {.registers = traits.registers, .static_shared = traits.static_shared_bytes},
        .blocks_per_sm = {0}};
    if (std::string_view(call.runtime->backend) == "hip") {
        Dim3& grid = problem.limits.max_grid;
        const std::int64_t most = hip_max_axis_threads / traits.max_threads;
        grid = {std::min(grid.x, most), std::min(grid.y, most), std::min(grid.z, most)};
    }
    for (int threads = std::min(traits.warp_size, traits.max_threads);
         threads <= traits.max_threads; threads += traits.warp_size) {
        problem.blocks_per_sm.push_back(call.runtime->blocks_per_sm(&call, threads));
    }
    return problem;
}

TunedLoop::TunedLoop(LoopProblem problem, Listener listener)
    : problem_(std::move(problem)),
      listener_(std::move(listener)),
      search_(std::make_unique<ShapeSearch>(problem_)) {
    progress_.best = search_->best();
}

bool TunedLoop::adopt(const LoopProgress& found) {
    const std::lock_guard lock(mutex_);
    if (!search_ || !fits(found.best, problem_) || (!found.settled && search_->trials() > 0)) {
        return false;
    }
    progress_ = found;
    if (found.settled) {
        search_.reset();
    } else {
        search_->resume(found.best, found.trials, problem_);
    }
    return true;
}

void TunedLoop::freeze() {
    const std::lock_guard lock(mutex_);
    search_.reset();
}

void TunedLoop::begin(const warpfit_loop& call, warpfit_loop_launch& launch) {
    launch = {.settled = finished_.load(std::memory_order_acquire)};
    const LoopShape shape = launch.settled ? progress_.best : next_shape(call, launch);
    copy_to(launch.block, shape.block);
    copy_to(launch.grid,
            grid_for(shape, dim_of(call.extents), problem_.sm_count, problem_.limits.max_grid));
    // Outside the lock, since the runtime blocks when the stream's queue is full.
    if (launch.trial != nullptr) {
        static_cast<Timed*>(launch.trial)->start = call.runtime->record_event(call.stream);
    }
}

void TunedLoop::end(const warpfit_loop& call, const warpfit_loop_launch& launch, bool launched) {
    Timed& timed = *static_cast<Timed*>(launch.trial);
    if (launched && timed.start != nullptr) {
        timed.stop = call.runtime->record_event(call.stream);
    }
    const std::lock_guard lock(mutex_);
    timed.ended = true;
}

LoopShape TunedLoop::next_shape(const warpfit_loop& call, warpfit_loop_launch& launch) {
    const bool capturing = call.runtime->is_capturing(call.stream) != 0;
    const std::lock_guard lock(mutex_);
    if (!capturing) {
        collect_times(*call.runtime);
    }
    // The first launch loads the kernel and meets cold caches, so its time says nothing.
    if (search_ && !capturing && std::exchange(warm_, true)) {
        if (const auto candidate = search_->ask()) {
            const auto indices = static_cast<double>(dim_of(call.extents).volume());
            launch.trial = &timed_.emplace_back(Timed{this, *candidate, indices});
            note_progress();
            return search_->shape(*candidate);
        }
        note_progress();
    }
    launch.settled = !search_;
    finished_.store(!search_ && timed_.empty(), std::memory_order_release);
    return progress_.best;
}

/// Stops at the first launch that is still running, so that a deep queue costs one query.
void TunedLoop::collect_times(const warpfit_loop_runtime& runtime) {
    while (!timed_.empty() && timed_.front().ended) {
        const Timed& timed = timed_.front();
        double time_us = 0;
        const int read = timed.stop ? runtime.elapsed_us(timed.start, timed.stop, &time_us) : -1;
        if (read == 0) {
            return;
        }
        for (void* event : {timed.start, timed.stop}) {
            if (event != nullptr) {
                runtime.destroy_event(event);
            }
        }
        if (search_) {
            const double cost = std::max(time_us, shortest_time_us) / timed.indices;
            search_->tell(timed.candidate, read > 0 ? std::optional(cost) : std::nullopt);
        }
        timed_.pop_front();
    }
}

void TunedLoop::note_progress() {
    const LoopProgress before = std::exchange(progress_, search_->progress());
    if (progress_.settled) {
        search_.reset();
    }
    if (listener_ && progress_ != before) {
        listener_(progress_);
    }
}

TunedLoop& loop_of(const warpfit_loop_launch& launch) {
    return *static_cast<TunedLoop::Timed*>(launch.trial)->loop;
}

}  // namespace warpfit::loops
