#include "plans/history.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "plans/device_choice.hpp"
#include "store/pins.hpp"
#include "store/versions.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_events = 1000;

template <class Content>
Json or_null(const std::optional<Content>& content) {
    return content ? Json(*content) : Json();
}

Json event(const char* kind, std::int64_t at, const std::string& hash,
           const std::optional<Size>& size, const Config& config, const Label& label) {
    return {{"event", kind},         {"at", at},         {"hash", hash},
            {"size", or_null(size)}, {"config", config}, {"by", label}};
}

void add_pins(std::vector<Json>& events, Store& store, const PinScope& scope) {
    for (const Pin& pin : pins_of(store, scope)) {
        if (scope.size && pin.size && scope.size != pin.size) {
            continue;
        }
        if (pin.unpinned_at) {
            events.push_back(event("unpinned", *pin.unpinned_at, scope.kernel_hash, pin.size,
                                   pin.config, pin.unpinned_by));
        }
        events.push_back(
            event("pinned", pin.pinned_at, scope.kernel_hash, pin.size, pin.config, pin.pinned_by));
    }
}

void add_verdicts(std::vector<Json>& events, Store& store, const PinScope& scope, bool of_draft) {
    for (const Series& series : store.series_of(scope.kernel_hash)) {
        const SeriesKey& key = series.key;
        if (key.timer == Timer::imported || key.device_key != scope.device_key ||
            (scope.size && scope.size != key.size)) {
            continue;
        }
        for (const PastVerdict& past : store.verdict_history(series.id)) {
            Json& won = events.emplace_back(event("won", past.concluded_at, key.kernel_hash,
                                                  key.size, past.verdict.winner, past.label));
            won["draft"] = of_draft || is_draft(key);
            won["time_us"] = or_null(past.winner_us);
            won["default_us"] = or_null(past.baseline_us);
            won["timer"] = to_string(key.timer);
            won["cache"] = to_string(key.cache);
            won["driver_version"] = past.driver_version;
            won["compiler_version"] = past.compiler_version;
        }
    }
}

Json pins_in_force(Store& store, const PinScope& scope) {
    Json pins = Json::array();
    for (const Pin& pin : pins_of(store, scope)) {
        if (!pin.unpinned_at) {
            pins.push_back(event("pinned", pin.pinned_at, scope.kernel_hash, pin.size, pin.config,
                                 pin.pinned_by));
        }
    }
    return pins;
}

Json changes_json(Store& store, const PinTarget& target) {
    Json changes = Json::array();
    for (const VersionChange& change : version_changes(store, target.kernel)) {
        if (change.hash.starts_with(lower_case(target.version)) && changes.size() < max_events) {
            changes.push_back({{"event", to_string(change.kind)},
                               {"at", change.at},
                               {"hash", change.hash},
                               {"by", change.label}});
        }
    }
    return changes;
}

/// Empty where nothing has been swept, and so there is no device to choose.
std::string device_of_history(Store& store, const PinTarget& target) {
    return target.device_key.empty() && store.devices().empty()
               ? ""
               : device_key_for(store, target.kernel, target.device_key, target.version);
}

}  // namespace

Json history_json(Store& store, const PinTarget& target) {
    const Transaction moment(store, Transaction::read);
    Json history = {{"kernel", target.kernel},
                    {"hash", nullptr},
                    {"device", target.device_key},
                    {"versions", Json::array()},
                    {"changes", changes_json(store, target)},
                    {"pins", Json::array()},
                    {"events", Json::array()}};
    const std::vector<KernelVersion> versions = versions_of(store, target.kernel);
    if (versions.empty() && !history["changes"].empty()) {
        return history;
    }
    const std::string hash = find_version(store, target.kernel, target.version).hash;
    PinScope scope{.kernel = target.kernel, .device_key = device_of_history(store, target)};
    if (target.size) {
        const auto spec = store.kernel_version(target.kernel, hash);
        scope.size = spec ? complete_size(*target.size, spec->sizes) : *target.size;
    }
    std::vector<Json> events;
    for (const KernelVersion& version : versions) {
        history["versions"].push_back({{"hash", version.hash}, {"draft", version.draft}});
        if (target.version.empty() || version.hash == hash) {
            scope.kernel_hash = version.hash;
            add_pins(events, store, scope);
            add_verdicts(events, store, scope, version.draft);
        }
    }
    std::ranges::stable_sort(events, std::greater(),
                             [](const Json& entry) { return entry["at"].get<std::int64_t>(); });
    events.resize(std::min(events.size(), max_events));
    history.update({{"hash", versions.front().hash},
                    {"device", scope.device_key},
                    {"pins", pins_in_force(store, {target.kernel, hash, scope.device_key})},
                    {"events", events}});
    return history;
}

}  // namespace warpfit
