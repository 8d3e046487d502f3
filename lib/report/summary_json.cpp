#include "report/summary_json.hpp"

namespace warpfit {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json without_log(std::optional<Trial> trial) {
    if (trial && may_quote_source(trial->status)) {
        trial->reason.clear();
    }
    return or_null(trial);
}

}  // namespace

void to_json(Json& json, const Gain& gain) {
    json = {{"ratio", gain.ratio},
            {"low", gain.low},
            {"high", gain.high},
            {"significant", or_null(gain.significant)}};
}

void to_json(Json& json, const SeriesSummary& summary) {
    const Series& series = summary.series;
    json = {{"id", series.id},
            {"version", series.key.kernel_hash},
            {"current", summary.current},
            {"draft", summary.draft},
            {"device",
             {{"key", series.key.device_key},
              {"name", summary.device.model},
              {"backend", to_string(summary.device.backend)}}},
            {"size", series.key.size},
            {"objective", to_string(series.key.objective)},
            {"timer", to_string(series.key.timer)},
            {"cache", to_string(series.key.cache)},
            {"concluded_at", series.verdict ? Json(series.concluded_at) : Json()},
            {"trial_count", series.trial_count},
            {"imported_from", text_or_null(series.imported_from)},
            {"stale", text_or_null(summary.stale)},
            {"best", without_log(summary.best)},
            {"default", without_log(summary.baseline)},
            {"occupancy_pick", without_log(summary.occupancy_pick)},
            {"gain_over_default", or_null(gain(summary.best, summary.baseline))},
            {"gain_over_occupancy_pick", or_null(gain(summary.best, summary.occupancy_pick))}};
}

}  // namespace warpfit
