#pragma once

#include <memory>

#include "queue/runner.hpp"

namespace warpfit {

/// The limit on users' waiting sweeps. Those that the daemon queues by itself do not count.
constexpr std::int64_t max_queued_sweeps = 1000;

class QueueFull : public InputError {
public:
    using InputError::InputError;
};

/// The daemon's devices and the sweeps that wait for them. The queue itself is in the store, so it
/// outlives the process. Safe across threads; each passes a connection of its own.
class SweepQueue {
public:
    SweepQueue(const std::filesystem::path& store_file, bool auto_tune);

    /// Waits until the first search for devices has ended.
    std::vector<DeviceInfo> devices();

    /// Checks the request against the spec and the device. With `is_upload`, the spec is registered
    /// only once one of its trials has run. The kernel and device of `sweep` are filled in here.
    /// Throws InputError.
    QueuedSweep submit(Store& store, const Spec& spec, bool is_upload, QueuedSweep sweep);
    QueuedSweep cancel(Store& store, std::int64_t id);
    std::optional<SweepProgress> progress(const QueuedSweep& sweep);

private:
    void keep(const std::stop_token& stop);
    /// Looks for devices. False if there is none, or none for a sweep that is waiting.
    bool survey();
    void queue_rechecks(const DeviceInfo& device);
    void queue_missed_size();
    std::int64_t add(Store& store, const QueuedSweep& sweep, const SpecFiles* upload = nullptr);
    Runner* runner_of(const std::string& device_key);

    Store store_;  ///< For the thread `keeper_`, which looks for devices and queues the daemon's
                   ///< own sweeps.
    bool auto_tune_;
    std::mutex mutex_;
    std::condition_variable_any surveyed_;
    std::optional<std::vector<DeviceInfo>> devices_;
    std::map<std::string, std::unique_ptr<Runner>> runners_;  ///< None is ever removed.
    std::map<std::string, std::string> rechecked_versions_;
    std::jthread keeper_;
};

}  // namespace warpfit
