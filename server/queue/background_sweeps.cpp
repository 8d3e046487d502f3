#include "queue/background_sweeps.hpp"

#include <set>

#include "store/misses.hpp"
#include "store/versions.hpp"
#include "worker/devices.hpp"

namespace warpfit {
namespace {

// Users' priorities run from -100 to 100.
constexpr int recheck_priority = -101;
constexpr int auto_tune_priority = -102;
constexpr double auto_tune_seconds = 60;

}  // namespace

std::vector<QueuedSweep> rechecks_for(Store& store, const DeviceInfo& device) {
    const std::string key = device.device_class.key();
    std::vector<QueuedSweep> sweeps;
    for (const KernelEntry& kernel : store.kernels()) {
        if (!kernel.has_spec || kernel.draft || device.compiler_version.empty()) {
            continue;
        }
        std::set<Size> seen;  // Only the latest verdict at each size is served.
        for (const QueuedSweep& sweep : unfinished_sweeps(store, kernel.name)) {
            if (sweep.origin == SweepOrigin::recheck && sweep.device_key == key) {
                seen.insert(sweep.request.sizes.begin(), sweep.request.sizes.end());
            }
        }
        for (const Series& series : store.series_of(kernel.hash)) {
            if (series.key.device_key == key && series.verdict && series.imported_from.empty() &&
                !is_draft(series.key) && seen.insert(series.key.size).second &&
                (series.driver_version != device.driver_version ||
                 version_changed(series.compiler_version, device.compiler_version))) {
                const bool forced_events = series.key.timer == Timer::events;
                sweeps.push_back({.kernel = kernel.name,
                                  .device_key = key,
                                  .request = {.sizes = {series.key.size},
                                              .budget = 0,
                                              .cache = series.key.cache,
                                              .timer = forced_events ? std::optional(Timer::events)
                                                                     : std::nullopt,
                                              .objective = series.key.objective},
                                  .priority = recheck_priority,
                                  .origin = SweepOrigin::recheck});
            }
        }
    }
    return sweeps;
}

std::optional<QueuedSweep> take_missed_size(Store& store, const DeviceInfo& device) {
    const std::optional<Miss> miss = next_miss_to_sweep(store, device.device_class.key());
    if (!miss || is_busy(device)) {
        return std::nullopt;
    }
    mark_swept(store, *miss);
    return QueuedSweep{.kernel = miss->kernel,
                       .device_key = miss->device_key,
                       .request = {.sizes = {miss->size}, .time_s = auto_tune_seconds},
                       .priority = auto_tune_priority,
                       .origin = SweepOrigin::auto_tune};
}

}  // namespace warpfit
