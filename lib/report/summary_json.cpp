#include "report/summary_json.hpp"

#include "base/figures.hpp"
#include "report/explanation.hpp"
#include "report/wording.hpp"

namespace warpfit {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json serving_json(const SeriesSummary& summary) {
    const std::optional<Serving>& serving = summary.serving;
    if (!serving) {
        return nullptr;
    }
    return {{"config", or_null(serving->config)},
            {"trial", worded_trial(serving->trial)},
            {"pinned", serving->pinned},
            {"is_winner", serving->is_winner},
            {"winner_excluded", serving->winner_excluded},
            {"slowdown", or_null(gain(summary.best, serving->trial))},
            {"text", serving_text(*serving)}};
}

}  // namespace

Json worded_trial(std::optional<Trial> trial) {
    if (!trial) {
        return nullptr;
    }
    if (may_quote_source(trial->status)) {
        trial->reason.clear();
    }
    Json json = *trial;
    json["text"] = {{"time", trial->timed() ? format_time(trial->timing.time_us) : ""},
                    {"interval", trial->timed() ? interval_text(trial->timing) : ""},
                    {"occupancy", trial->occupancy > 0 ? format_share(trial->occupancy) : ""},
                    {"counters", counter_texts(*trial)}};
    return json;
}

void to_json(Json& json, const Gain& gain) {
    json = {{"ratio", gain.ratio},
            {"low", gain.low},
            {"high", gain.high},
            {"significant", or_null(gain.significant)},
            {"text",
             {{"value", gain_text(gain)},
              {"range", gain_range_text(gain)},
              {"whole", whole_gain_text(gain)}}}};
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
            {"best", worded_trial(summary.best)},
            {"default", worded_trial(summary.baseline)},
            {"occupancy_pick", worded_trial(summary.occupancy_pick)},
            {"gain_over_default", or_null(gain(summary.best, summary.baseline))},
            {"gain_over_occupancy_pick", or_null(gain(summary.best, summary.occupancy_pick))},
            {"served", serving_json(summary)},
            {"text",
             {{"device", device_text(summary.device)},
              {"version", version_text(summary)},
              {"timing", timing_text(series.key)},
              {"best", best_label(summary)}}}};
}

}  // namespace warpfit
