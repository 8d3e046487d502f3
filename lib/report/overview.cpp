#include "report/overview.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "report/summary_json.hpp"
#include "report/trust.hpp"
#include "report/wording.hpp"
#include "store/misses.hpp"

namespace warpfit {
namespace {

constexpr std::int64_t misses_for_a_kernel = 10;

/// What one kernel has on one device.
struct Coverage {
    DeviceClass device;
    /// One for each size: of the latest version that has any there, the latest to conclude.
    std::vector<const SeriesSummary*> sizes;
    Json missed = Json::array();
};

void add(Coverage& coverage, const SeriesSummary& summary) {
    const bool superseded = std::ranges::any_of(coverage.sizes, [&](const SeriesSummary* kept) {
        return kept->series.key.size == summary.series.key.size;
    });
    if (!superseded) {
        coverage.device = summary.device;
        coverage.sizes.push_back(&summary);
    }
}

/// The gain of the config that applications get, or of the winner where nothing is served.
std::optional<Gain> gain_in_use(const SeriesSummary& summary, const std::optional<Trial>& rival) {
    return summary.serving && !summary.serving->is_winner
               ? gain_in_series(summary.serving->trial, rival)
               : gain(summary.best, rival);
}

/// Sets `member` to the geometric mean over the sizes that have a gain, in which a tie counts as 1,
/// and words it. Earlier versions count only where the current one has no result.
void add_mean_gain(Json& json, const char* member, const Coverage& coverage,
                   std::optional<Trial> SeriesSummary::* rival) {
    const bool any_current = std::ranges::any_of(coverage.sizes, &SeriesSummary::current);
    double logs = 0;
    std::vector<Gain> gains;
    for (const SeriesSummary* summary : coverage.sizes) {
        const auto gained = gain_in_use(*summary, summary->*rival);
        if (gained && (summary->current || !any_current)) {
            logs += gained->significant == false ? 0 : std::log(gained->ratio);
            gains.push_back(*gained);
        }
    }
    json[member] = json["text"][member] = nullptr;
    if (gains.empty()) {
        return;
    }
    const double mean = std::exp(logs / static_cast<double>(gains.size()));
    const bool all_tie =
        std::ranges::all_of(gains, [](const Gain& each) { return each.significant == false; });
    json[member] = mean;
    json["text"][member] =
        gain_text({.ratio = mean,
                   .significant = !all_tie,
                   .same_config = std::ranges::all_of(gains, &Gain::same_config)});
}

/// What a reader most needs to know of a size, as a word or two and a sentence.
std::pair<const char*, std::string> state_of(const SeriesSummary& summary) {
    const std::optional<Serving>& serving = summary.serving;
    if (summary.imported()) {
        return {"imported", "Another tool measured it."};
    }
    if (!summary.stale.empty()) {
        return {"stale", summary.stale};
    }
    if (!summary.series.verdict) {
        return {"unfinished", "No sweep has found a winner yet."};
    }
    if (serving && !serving->is_winner && (serving->winner_excluded || !serving->pinned)) {
        return {"winner not served", serving_text(*serving)};
    }
    if (const auto doubts = output_doubts(*summary.series.verdict); !doubts.empty()) {
        return {"unchecked", doubts.front()};
    }
    if (serving && serving->pinned) {
        return {"pinned", serving_text(*serving)};
    }
    return {"current", ""};
}

Json coverage_json(const std::string& key, Coverage coverage) {
    std::ranges::sort(coverage.sizes, smaller, [](const SeriesSummary* each) -> const Size& {
        return each->series.key.size;
    });
    Json sizes = Json::array();
    for (const SeriesSummary* summary : coverage.sizes) {
        const Series& series = summary->series;
        const auto [state, why] = state_of(*summary);
        sizes.push_back({{"series", series.id},
                         {"size", series.key.size},
                         {"trial_count", series.trial_count},
                         {"concluded_at", series.verdict ? Json(series.concluded_at) : Json()},
                         {"imported", summary->imported()},
                         {"stale", summary->stale.empty() ? Json() : Json(summary->stale)},
                         {"state", state},
                         {"why", why}});
    }
    Json json = {{"key", key},
                 {"name", coverage.device.model},
                 {"backend", to_string(coverage.device.backend)},
                 {"sizes", std::move(sizes)},
                 {"missed", std::move(coverage.missed)}};
    add_mean_gain(json, "gain_over_default", coverage, &SeriesSummary::baseline);
    add_mean_gain(json, "gain_over_occupancy_pick", coverage, &SeriesSummary::occupancy_pick);
    return json;
}

Json kernel_json(Store& store, const KernelEntry& kernel, const PlanSource& plans) {
    std::vector<SeriesSummary> summaries = summarize(store, kernel.name);
    add_serving(store, kernel, plans, summaries);
    std::map<std::string, Coverage> by_device;
    for (const SeriesSummary& summary : summaries) {
        add(by_device[summary.series.key.device_key], summary);
    }
    for (const Miss& miss : open_misses(store, kernel.name, misses_for_a_kernel)) {
        Coverage& coverage = by_device[miss.device_key];
        if (coverage.sizes.empty()) {
            coverage.device = parse_device_key(miss.device_key);
        }
        coverage.missed.push_back({{"size", miss.size}, {"count", miss.count}});
    }
    Json devices = Json::array();
    for (auto& [key, coverage] : by_device) {
        devices.push_back(coverage_json(key, std::move(coverage)));
    }
    return {{"name", kernel.name}, {"has_spec", kernel.has_spec}, {"devices", std::move(devices)}};
}

}  // namespace

Json overview_document(Store& store, const PlanSource& plans) {
    const Transaction one_moment(store, Transaction::read);
    Json kernels = Json::array();
    for (const KernelEntry& kernel : store.kernels()) {
        kernels.push_back(kernel_json(store, kernel, plans));
    }
    return {{"kernels", std::move(kernels)}};
}

}  // namespace warpfit
