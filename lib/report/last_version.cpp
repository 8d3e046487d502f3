#include "report/last_version.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "store/versions.hpp"

namespace warpfit {
namespace {

/// Two sweeps' times differ by more than the intervals of either, which hold within one process.
constexpr double least_change_between_sweeps = 1.02;

std::vector<std::string> versions_before(Store& store, const std::string& kernel,
                                         const SeriesKey& key) {
    const std::vector<KernelVersion> all = versions_of(store, kernel);
    const auto ours = std::ranges::find(all, key.kernel_hash, &KernelVersion::hash);
    if (ours == all.end()) {
        return {};
    }
    const bool only_drafts = all.front().draft;
    const auto first = is_draft(key) ? ours : ours->draft && !only_drafts ? all.begin() : ours + 1;
    std::vector<std::string> hashes;
    for (auto version = first; version != all.end(); ++version) {
        if (only_drafts || !version->draft) {
            hashes.push_back(version->hash);
        }
    }
    return hashes;
}

struct TimedWinner {
    std::int64_t series = 0;
    Trial trial;
};

std::optional<TimedWinner> timed_winner(Store& store, const SeriesKey& key) {
    const std::optional<Series> series = store.find_series(key);
    if (!series || !series->verdict) {
        return std::nullopt;
    }
    const std::optional<Trial> trial = store.trial(series->id, series->verdict->winner);
    if (!trial || trial->timing.time_us <= 0) {
        return std::nullopt;
    }
    return TimedWinner{series->id, *trial};
}

bool clearly_slower(const Timing& slow, const Timing& fast) {
    return slow.low_us > fast.high_us && slow.time_us > fast.time_us * least_change_between_sweeps;
}

Json versions_compared(const Timing& now, const std::string& hash, const TimedWinner& last) {
    const Timing& then = last.trial.timing;
    const double ratio = now.time_us / then.time_us;
    const bool significant = clearly_slower(now, then) || clearly_slower(then, now);
    const std::string change = !significant ? "as fast, within the noise, as"
                               : ratio > 1  ? fmt::format("{:.2f}x slower than", ratio)
                                            : fmt::format("{:.2f}x faster than", 1 / ratio);
    return {
        {"version", hash},
        {"series", last.series},
        {"config", last.trial.config},
        {"time_us", then.time_us},
        {"ratio", ratio},
        {"significant", significant},
        {"text", fmt::format("The winner is {} that of version {:.8}: {:.2f} us against {:.2f} us.",
                             change, hash, now.time_us, then.time_us)}};
}

}  // namespace

Json last_version_json(Store& store, const std::string& kernel, const SeriesKey& key) {
    const std::optional<TimedWinner> ours = timed_winner(store, key);
    if (!ours || key.timer == Timer::imported) {
        return nullptr;
    }
    SeriesKey earlier = without_draft(key);
    for (const std::string& hash : versions_before(store, kernel, key)) {
        earlier.kernel_hash = hash;
        if (const std::optional<TimedWinner> last = timed_winner(store, earlier)) {
            return versions_compared(ours->trial.timing, hash, *last);
        }
    }
    return nullptr;
}

Json last_versions_of(Store& store, const SweepResult& result) {
    Json all = Json::array();
    for (const SizeResult& at_size : result.results) {
        all.push_back(at_size.verdict ? last_version_json(store, result.kernel, at_size.key)
                                      : Json());
    }
    return all;
}

void add_last_versions(Json& sweep, const Json& last_versions) {
    for (std::size_t index = 0; index < last_versions.size(); ++index) {
        sweep.at("results").at(index)["last_version"] = last_versions[index];
    }
}

}  // namespace warpfit
