#pragma once

#include <map>

#include "core/sweep.hpp"
#include "store/store.hpp"

namespace warpfit {

enum class SweepState { queued, running, cancelling, done, failed, cancelled };
/// Who queued a sweep. Those that the daemon queues by itself give way to users'.
enum class SweepOrigin { user, recheck, auto_tune };

std::string_view to_string(SweepState state);
std::string_view to_string(SweepOrigin origin);
SweepState parse_sweep_state(std::string_view name);

/// A sweep in the daemon's queue, or one that has left it. Times are Unix seconds.
struct QueuedSweep {
    std::int64_t id = 0;
    std::string kernel;
    std::string device_key;
    SweepRequest request;
    std::int64_t priority = 0;
    SweepOrigin origin = SweepOrigin::user;
    SweepState state = SweepState::queued;
    std::int64_t queued_at = 0;
    std::optional<std::int64_t> started_at;
    std::optional<std::int64_t> finished_at;
    std::string error;
    bool bad_input = false;  ///< It failed because the spec or the request is wrong.
    /// For Store::put_kernel(). queue_sweep() sets it for an upload; with 0, a sweep of the
    /// registered spec never changes which version is current.
    std::int64_t asked_at_us = 0;
    std::string hash;    ///< Of the version; empty for whichever is current when it starts.
    bool draft = false;  ///< It changes nothing that others are served.
    Label label;
};

/// Returns its id. With an `upload`, that is swept in place of the registered spec.
std::int64_t queue_sweep(Store& store, const QueuedSweep& sweep, const SpecFiles* upload = nullptr);
std::optional<SpecFiles> upload_of(Store& store, std::int64_t id);

/// Throws NotFound.
QueuedSweep find_sweep(Store& store, std::int64_t id);
/// The latest first, with ids below `before`.
std::vector<QueuedSweep> list_sweeps(Store& store, std::int64_t before, std::int64_t limit,
                                     std::optional<SweepState> state = {});
std::map<SweepState, std::int64_t> count_sweeps(Store& store);
std::int64_t count_waiting_for_users(Store& store);
/// Those that are queued, running or being cancelled.
std::vector<QueuedSweep> unfinished_sweeps(Store& store, const std::string& kernel);

/// Marks the most urgent queued sweep of a device class as running, and returns it.
std::optional<QueuedSweep> start_next_sweep(Store& store, const std::string& device_key);
/// A queued sweep is cancelled at once, and a running one becomes `cancelling`.
void request_cancel(Store& store, std::int64_t id);
/// Puts a running sweep back in the queue, unless it is being cancelled.
void requeue_sweep(Store& store, std::int64_t id);
/// Stores its state, error and result. Of each origin, the latest 10,000 are kept, and 100 with
/// their results.
void finish_sweep(Store& store, const QueuedSweep& sweep, const std::optional<std::string>& result);
std::optional<std::string> sweep_result(Store& store, std::int64_t id);
/// Records that a running sweep finished a trial, which resets its count of interruptions.
void note_progress(Store& store, std::int64_t id);
/// Queues again the sweeps that were running when a daemon died. One that was interrupted 50 times
/// without finishing a trial fails instead, as it may be what kills the daemon.
void recover_sweeps(Store& store);

}  // namespace warpfit
