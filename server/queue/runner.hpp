#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "store/sweeps.hpp"

namespace warpfit {

/// Runs the queued sweeps of one device class, one at a time, on a thread of its own. When the
/// Runner is destroyed, its running sweep goes back to the queue.
class Runner {
public:
    Runner(const std::filesystem::path& store_file, std::string device_key);

    /// Says that a sweep was queued. If a user queued it, a running sweep that the daemon queued by
    /// itself is interrupted and goes back to the queue.
    void wake(SweepOrigin origin);
    /// Ends the sweep if it is the running one.
    void interrupt(std::int64_t id);
    /// Nothing unless it is the running one.
    std::optional<SweepProgress> progress(std::int64_t id) const;

private:
    void work(const std::stop_token& stop);
    std::optional<QueuedSweep> start_next();
    /// False if the sweep went back to the queue because its device has gone.
    bool run(QueuedSweep sweep, const std::stop_token& stop);
    bool device_is_here() const;
    SweepResult sweep_now(const QueuedSweep& sweep, const std::stop_token& stop);

    Store store_;
    std::string device_key_;
    mutable std::mutex mutex_;
    std::condition_variable_any woken_;
    bool has_news_ = false;
    std::optional<QueuedSweep> running_;
    std::optional<SweepProgress> progress_;
    std::stop_source interruption_;
    std::jthread thread_;
};

}  // namespace warpfit
