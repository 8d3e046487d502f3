#include "report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "store/versions.hpp"

namespace warpfit {
namespace {

std::string why_stale(const Series& series, const std::optional<DeviceInfo>& device) {
    if (!device) {
        return "";
    }
    for (const auto& [what, then, now] :
         {std::tuple("driver", series.driver_version, device->driver_version),
          std::tuple("compiler", series.compiler_version, device->compiler_version)}) {
        if (!then.empty() && !now.empty() && version_changed(then, now)) {
            return fmt::format("It was measured with {} {}, and the device now has {}.", what, then,
                               now);
        }
    }
    return "";
}

SeriesSummary summarize_one(Store& store, const Series& series, bool latest, bool draft) {
    const bool current = latest && !draft;
    const auto device = store.device(series.key.device_key);
    SeriesSummary summary{
        .series = series,
        .device = device ? device->device_class : parse_device_key(series.key.device_key),
        .current = current,
        .draft = draft};
    if (!summary.imported()) {
        summary.stale = current ? why_stale(series, device)
                        : draft
                            ? "This is a draft, so it is not what others are served."
                            : "The kernel has changed since, so this result is no longer served.";
    }
    if (const auto& verdict = series.verdict) {
        summary.best = store.trial(series.id, verdict->winner);
        // Imported results have no default config to compare with.
        if (!summary.imported() || verdict->baseline != verdict->winner) {
            summary.baseline = store.trial(series.id, verdict->baseline);
        }
        if (verdict->occupancy_pick) {
            summary.occupancy_pick = store.trial(series.id, *verdict->occupancy_pick);
        }
    } else if (const auto fastest = store.fastest_trials(series.id, 1); !fastest.empty()) {
        summary.best = fastest.front();
    }
    return summary;
}

}  // namespace

bool has_interval(const Timing& timing) { return timing.samples > 1 && timing.low_us > 0; }

std::optional<Gain> gain_between(const std::optional<Trial>& faster,
                                 const std::optional<Trial>& slower) {
    const auto has_time = [](const auto& trial) {
        return trial && trial->timed() && trial->timing.time_us > 0;
    };
    if (!has_time(faster) || !has_time(slower)) {
        return std::nullopt;
    }
    const Timing& fast = faster->timing;
    const Timing& slow = slower->timing;
    const double ratio = slow.time_us / fast.time_us;
    if (!has_interval(fast) || !has_interval(slow)) {
        return Gain{ratio, ratio, ratio};
    }
    const double low = slow.low_us / fast.high_us;
    const double high = slow.high_us / fast.low_us;
    return Gain{ratio, low, high, low > 1 || high < 1};
}

std::optional<Gain> gain_in_series(const std::optional<Trial>& faster,
                                   const std::optional<Trial>& slower) {
    const std::optional<Gain> gained = gain_between(faster, slower);
    return gained && faster->config == slower->config
               ? Gain{.significant = false, .same_config = true}
               : gained;
}

std::optional<Gain> gain(const std::optional<Trial>& winner, const std::optional<Trial>& rival) {
    std::optional<Gain> gained = gain_in_series(winner, rival);
    // The finals' test is stricter than whether two intervals overlap.
    if (gained && gained->significant && !gained->same_config && winner->finalist &&
        rival->finalist) {
        gained->significant = !rival->tied;
    }
    return gained;
}

std::vector<SeriesSummary> summarize(Store& store, const std::string& kernel) {
    std::vector<SeriesSummary> summaries;
    const std::vector<KernelVersion> versions = versions_of(store, kernel);
    for (const KernelVersion& version : versions) {
        for (const Series& series : store.series_of(version.hash)) {
            if (series.trial_count > 0) {
                summaries.push_back(summarize_one(store, series, &version == &versions.front(),
                                                  version.draft || is_draft(series.key)));
            }
        }
    }
    std::ranges::stable_partition(summaries, std::not_fn(&SeriesSummary::draft));
    return summaries;
}

bool same_timing(const SeriesKey& a, const SeriesKey& b) {
    return a.timer == b.timer && a.cache == b.cache && a.objective == b.objective;
}

double elements(const Size& size) {
    double product = 1;
    for (const auto& [axis, extent] : size) {
        product *= static_cast<double>(extent);
    }
    return product;
}

bool smaller(const Size& a, const Size& b) {
    return std::pair(elements(a), a) < std::pair(elements(b), b);
}

}  // namespace warpfit
