#include "report/wording.hpp"

#include <fmt/format.h>

#include "base/figures.hpp"

namespace warpfit {

std::string gain_text(const Gain& gain) {
    if (gain.same_config) {
        return "same config";
    }
    return gain.significant == false ? "a tie" : format_ratio(gain.ratio);
}

std::string gain_range_text(const Gain& gain) {
    if (gain.same_config) {
        return "";
    }
    return gain.significant ? format_ratio(gain.low) + " to " + format_ratio(gain.high)
                            : "no interval";
}

std::string whole_gain_text(const Gain& gain) {
    return gain.same_config ? gain_text(gain)
                            : fmt::format("{} ({})", gain_text(gain), gain_range_text(gain));
}

std::string interval_text(const Timing& timing) {
    return has_interval(timing) ? format_time(timing.low_us) + " to " + format_time(timing.high_us)
                                : "";
}

std::string device_text(const DeviceClass& device) {
    return fmt::format("{} ({})", device.model,
                       device.backend == Backend::cuda  ? "CUDA"
                       : device.backend == Backend::hip ? "HIP"
                                                        : "OpenCL");
}

std::string version_text(const SeriesSummary& summary) {
    const std::string& file = summary.series.imported_from;
    if (summary.imported()) {
        return file.empty() ? "imported" : "imported from " + file;
    }
    return fmt::format("{:.8} ({})", summary.series.key.kernel_hash,
                       summary.current ? "current"
                       : summary.draft ? "draft"
                                       : "earlier");
}

std::string timing_text(const SeriesKey& key) {
    std::string text(key.timer == Timer::cupti ? "CUPTI" : to_string(key.timer));
    if (key.timer != Timer::imported) {
        text += fmt::format(", {} cache", to_string(key.cache));
    }
    if (key.objective != Objective::time) {
        text += fmt::format(", {}", to_string(key.objective));
    }
    return key.data.empty() ? text : fmt::format("{}, data {:.8}", text, key.data);
}

std::string best_label(const SeriesSummary& summary) {
    if (!summary.series.verdict) {
        return "best so far";
    }
    return summary.serving && summary.serving->winner_excluded ? "former winner" : "winner";
}

std::string serving_text(const Serving& serving) {
    if (!serving.config) {
        return "Applications get no plan: " + serving.why;
    }
    return fmt::format("Applications get {}.{}{}",
                       serving.is_winner ? "the winner" : to_string(*serving.config),
                       serving.why.empty() ? "" : " ", serving.why);
}

}  // namespace warpfit
