#include "queue/sweep_queue.hpp"

#include <spdlog/spdlog.h>

#include <set>

#include "base/text.hpp"
#include "check/spec_check.hpp"
#include "queue/background_sweeps.hpp"
#include "store/hidden_series.hpp"
#include "tune/preconditions.hpp"
#include "tune/sweep.hpp"
#include "worker/devices.hpp"

namespace warpfit {
namespace {

/// A driver or a toolkit may be replaced under a running daemon.
constexpr std::chrono::seconds survey_interval{600};
/// While a device is missing, as when the daemon starts before the driver, the wait doubles from
/// this.
constexpr std::chrono::seconds first_survey_retry{2};

DeviceInfo device_to_sweep(const Spec& spec, const std::string& name,
                           const std::vector<DeviceInfo>& devices) {
    if (name.empty()) {
        if (const DeviceInfo* first = first_device_for(spec, devices)) {
            return *first;
        }
        throw InputError(spec.files.origin + ": the daemon has no device for any of the sources");
    }
    DeviceInfo device = choose_device(devices, name);
    require_source(spec, device.device_class.backend, name);
    return device;
}

}  // namespace

SweepQueue::SweepQueue(const std::filesystem::path& store_file, bool auto_tune)
    : store_(store_file), auto_tune_(auto_tune) {
    recover_sweeps(store_);
    keeper_ = std::jthread([this](const std::stop_token& stop) { keep(stop); });
}

std::vector<DeviceInfo> SweepQueue::devices() {
    std::unique_lock lock(mutex_);
    surveyed_.wait(lock, [this] { return devices_.has_value(); });
    return *devices_;
}

QueuedSweep SweepQueue::submit(Store& store, const Spec& spec, bool is_upload, QueuedSweep sweep) {
    const SweepRequest& request = sweep.request;
    refuse_capture(spec);
    const DeviceInfo device = device_to_sweep(spec, request.device, devices());
    for (const Size& size : sizes_to_sweep(spec, request)) {
        check_size(spec, size, device);
    }
    sweep.kernel = spec.name;
    sweep.device_key = device.device_class.key();
    return find_sweep(store, add(store, sweep, is_upload ? &spec.files : nullptr));
}

QueuedSweep SweepQueue::cancel(Store& store, std::int64_t id) {
    request_cancel(store, id);
    QueuedSweep sweep = find_sweep(store, id);
    if (Runner* runner = runner_of(sweep.device_key)) {
        runner->interrupt(id);
    }
    return sweep;
}

std::optional<SweepProgress> SweepQueue::progress(const QueuedSweep& sweep) {
    const Runner* runner = sweep.finished_at ? nullptr : runner_of(sweep.device_key);
    return runner != nullptr ? runner->progress(sweep.id) : std::nullopt;
}

Runner* SweepQueue::runner_of(const std::string& device_key) {
    const std::scoped_lock lock(mutex_);
    const auto found = runners_.find(device_key);
    return found == runners_.end() ? nullptr : found->second.get();
}

std::int64_t SweepQueue::add(Store& store, const QueuedSweep& sweep, const SpecFiles* upload) {
    Transaction transaction(store);
    if (sweep.origin == SweepOrigin::user && count_waiting_for_users(store) >= max_queued_sweeps) {
        throw QueueFull(fmt::format("the queue is full: {} sweeps are waiting", max_queued_sweeps));
    }
    const std::int64_t id = queue_sweep(store, sweep, upload);
    transaction.commit();
    if (Runner* runner = runner_of(sweep.device_key)) {
        runner->wake(sweep.origin);
    }
    return id;
}

void SweepQueue::keep(const std::stop_token& stop) {
    auto next_survey = std::chrono::steady_clock::now();
    std::chrono::seconds patience = first_survey_retry;
    while (!stop.stop_requested()) {
        try {
            if (const auto now = std::chrono::steady_clock::now(); now >= next_survey) {
                next_survey = now + patience;
                patience = std::min(2 * patience, survey_interval);
                if (survey()) {
                    next_survey = now + survey_interval;
                    patience = first_survey_retry;
                }
            }
            settle_abandoned_series(store_);
            if (auto_tune_) {
                queue_missed_size();
            }
        } catch (const std::exception& error) {
            spdlog::error("{}", printable(error.what()));
        }
        std::unique_lock lock(mutex_);
        if (!devices_) {
            devices_.emplace();
            surveyed_.notify_all();
        }
        surveyed_.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    }
}

bool SweepQueue::survey() {
    const std::vector<DeviceInfo> found = list_devices();
    {
        const std::scoped_lock lock(mutex_);
        for (const DeviceInfo& device : found) {
            if (const std::string key = device.device_class.key(); !runners_.contains(key)) {
                runners_.emplace(key, std::make_unique<Runner>(store_.file(), key));
            }
        }
        devices_ = found;
    }
    surveyed_.notify_all();
    for (const DeviceInfo& device : found) {
        queue_rechecks(device);
    }
    std::set<std::string> missing;
    for (const QueuedSweep& sweep : list_sweeps(store_, INT64_MAX, -1, SweepState::queued)) {
        if (runner_of(sweep.device_key) == nullptr && missing.insert(sweep.device_key).second) {
            spdlog::warn(
                "sweeps wait for {}, which is not here; `warpfit sweeps --cancel` ends one",
                sweep.device_key);
        }
    }
    return !found.empty() && missing.empty();
}

void SweepQueue::queue_rechecks(const DeviceInfo& device) {
    // Once for each change, so that a check which fails is not repeated for ever.
    const std::string key = device.device_class.key();
    const std::string versions = device.driver_version + " and " + device.compiler_version;
    if (rechecked_versions_[key] == versions) {
        return;
    }
    Transaction transaction(store_);
    store_.put_device(device);
    const std::vector<QueuedSweep> rechecks = rechecks_for(store_, device);
    for (const QueuedSweep& sweep : rechecks) {
        queue_sweep(store_, sweep);
    }
    transaction.commit();
    rechecked_versions_[key] = versions;
    if (!rechecks.empty()) {
        spdlog::info("{} winners on {} will be checked with {}", rechecks.size(), key, versions);
        runner_of(key)->wake(SweepOrigin::recheck);
    }
}

void SweepQueue::queue_missed_size() {
    for (const SweepState state : {SweepState::running, SweepState::queued}) {
        for (const QueuedSweep& sweep : list_sweeps(store_, INT64_MAX, -1, state)) {
            if (runner_of(sweep.device_key) != nullptr) {
                return;
            }
        }
    }
    for (const DeviceInfo& device : devices()) {
        if (const auto sweep = take_missed_size(store_, device)) {
            add(store_, *sweep);
            return;
        }
    }
}

}  // namespace warpfit
