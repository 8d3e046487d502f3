#include "report/serving.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/wording.hpp"

namespace warpfit {
namespace {

/// Why the spec rules a config out at a size, as a clause; empty if it does not.
std::string exclusion(const Selector& selector, const Config& config, ExtentSpan extents) {
    const auto& configs = selector.table().configs;
    const auto found = std::ranges::find(configs, config, &ServedConfig::config);
    if (found == configs.end()) {
        return "one of its values is no longer among the spec's candidates";
    }
    const int index = static_cast<int>(found - configs.begin());
    return selector.launch_of(index, extents) ? "" : selector.obstacle(index, extents);
}

/// `ranked` is the series whose results decide at this size, if a sweep has finished there.
std::string why_not_the_winner(const SeriesSummary& summary, const SeriesSummary* ranked,
                               const Selector& selector, const Choice& choice) {
    if (choice.pinned) {
        return "It is pinned.";
    }
    if (ranked == nullptr) {
        return fmt::format("No sweep has finished at this size ({}).", selector.grounds(choice));
    }
    if (ranked != &summary) {
        return fmt::format("The latest finished sweep at this size decides, which is another: {}.",
                           timing_text(ranked->series.key));
    }
    if (selector.table().sizes.empty()) {
        return "No output is compared, so only the default or a pinned config is served.";
    }
    return fmt::format("The winner failed in another sweep at this size ({}).",
                       selector.grounds(choice));
}

Serving serving_of(Store& store, const SeriesSummary& summary, const SeriesSummary* ranked,
                   const Selector& selector) {
    const std::vector<std::int64_t> extents = selector.extents_of(summary.series.key.size);
    const Allowed any = selector.with_defines({});
    const std::string excluded =
        ranked == &summary ? exclusion(selector, summary.series.verdict->winner, extents) : "";
    Serving serving{.winner_excluded = !excluded.empty()};
    const std::optional<Choice> choice = selector.choose(extents, any);
    if (!choice) {
        serving.why = selector.why_no_plan(extents, any) + ".";
        return serving;
    }
    const Config& config = selector.table().configs[choice->config].config;
    serving.config = config;
    serving.trial = store.trial(summary.series.id, config);
    serving.pinned = choice->pinned;
    serving.is_winner = summary.series.verdict && summary.series.verdict->winner == config;
    if (serving.winner_excluded) {
        serving.why = fmt::format("{}The spec now rules out the sweep's winner: {}.",
                                  serving.pinned ? "It is pinned. " : "", excluded);
    } else if (serving.pinned || !serving.is_winner) {
        serving.why = why_not_the_winner(summary, ranked, selector, *choice);
    }
    return serving;
}

PinStanding standing_of(const Pin& pin, const Selector& selector, const Size& size) {
    const std::vector<std::int64_t> extents = selector.extents_of(size);
    const std::optional<Choice> choice = selector.choose(extents, selector.with_defines({}));
    const bool pin_serves = choice && choice->pinned;
    if (pin_serves && selector.table().configs[choice->config].config == pin.config) {
        return {pin, true};
    }
    if (const std::string excluded = exclusion(selector, pin.config, extents); !excluded.empty()) {
        return {pin, false, fmt::format("The spec rules it out: {}.", excluded)};
    }
    return {pin, false,
            pin_serves && !pin.size ? "The pin for this size comes first."
                                    : "It has failed at this size."};
}

}  // namespace

void add_serving(Store& store, const KernelEntry& kernel, const PlanSource& plans,
                 std::vector<SeriesSummary>& summaries) {
    if (!plans || !kernel.has_spec) {
        return;
    }
    // The most recently concluded series comes first, and is the one that plans are made of.
    std::map<std::pair<std::string, Size>, const SeriesSummary*> ranked;
    for (SeriesSummary& summary : summaries) {
        const SeriesKey& key = summary.series.key;
        if (!summary.current || summary.imported()) {
            continue;
        }
        const SeriesSummary*& first = ranked[{key.device_key, key.size}];
        first = first == nullptr && summary.series.verdict ? &summary : first;
        try {
            summary.serving =
                serving_of(store, summary, first, *plans(kernel.name, key.device_key));
        } catch (const InputError& no_plans) {
            summary.serving = Serving{.why = no_plans.what()};
        }
    }
}

std::vector<PinStanding> pin_standings(Store& store, const std::string& kernel,
                                       const PlanSource& plans, const SeriesSummary& summary) {
    const SeriesKey& key = summary.series.key;
    std::vector<PinStanding> standings;
    for (const Pin& pin : pins_of(store, {kernel, key.kernel_hash, key.device_key})) {
        if (!pin.unpinned_at) {
            standings.push_back(
                standing_of(pin, *plans(kernel, key.device_key), pin.size.value_or(key.size)));
        }
    }
    std::ranges::stable_sort(standings, {}, [&](const PinStanding& each) {
        return std::pair(each.pin.size != key.size, each.pin.size.has_value());
    });
    return standings;
}

}  // namespace warpfit
