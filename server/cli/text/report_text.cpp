#include "text/report_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string text_of(const Json& json, const char* member) { return json.at(member); }

std::string ratio_text(const Json& ratio) {
    return ratio.is_null() ? "-" : fmt::format("{:.2f}x", ratio.get<double>());
}

std::string time_text(const Json& trial) {
    if (trial.is_null()) {
        return "-";
    }
    const Json& time = trial.at("time_us");
    return time.is_null() ? text_of(trial, "status") : format_time(time);
}

std::string config_text(const Json& trial) {
    return trial.is_null() ? "-" : to_string(trial.at("config").get<Config>());
}

std::string device_text(const Json& series) {
    const Json& device = series.at("device");
    return fmt::format("{} ({})", text_of(device, "name"), text_of(device, "backend"));
}

std::string series_size_text(const Json& series) {
    return to_string(series.at("size").get<Size>());
}

std::string gain_text(const Json& gain) {
    if (gain.is_null()) {
        return "";
    }
    return ratio_text(gain.at("ratio")) + (gain.at("significant") == false ? " (a tie)" : "");
}

const Json& series_with(const Json& report, const Json& id) {
    const Json& all = report.at("series");
    const auto found =
        std::find_if(all.begin(), all.end(), [&](const Json& each) { return each.at("id") == id; });
    return all.at(found - all.begin());
}

/// Nothing if there are no rows under the heading.
std::string section(const Rows& rows) { return rows.size() > 1 ? "\n" + format_table(rows) : ""; }

std::string heading(const Json& report) {
    const Json& analysis = report.at("analysis");
    const Json& series = analysis.at("series");
    std::vector<std::string> counts;
    for (const auto& status : analysis.at("status_counts").items()) {
        counts.push_back(fmt::format("{} {}", status.value().get<std::int64_t>(), status.key()));
    }
    return fmt::format("{} on {}{}{}\nTrials: {}\n", text_of(report.at("kernel"), "name"),
                       device_text(series), series.at("size").empty() ? "" : " at ",
                       series_size_text(series), fmt::join(counts, ", "));
}

std::string contenders(const Json& analysis) {
    Rows rows{{"", "TIME", "95% INTERVAL", "WINNER'S GAIN", "CONFIG"}};
    const auto add = [&](const char* label, const Json& json, const std::string& gain) {
        if (!json.is_null()) {
            const Timing timing = json;
            const std::string interval =
                format_time(timing.low_us) + " to " + format_time(timing.high_us);
            rows.push_back({label, time_text(json),
                            timing.samples > 1 && timing.low_us > 0 ? interval : "-", gain,
                            config_text(json)});
        }
    };
    const Json& series = analysis.at("series");
    add(series.at("concluded_at").is_null() ? "best so far" : "winner", series.at("best"), "");
    add("default", series.at("default"), gain_text(series.at("gain_over_default")));
    add("occupancy API", series.at("occupancy_pick"),
        gain_text(series.at("gain_over_occupancy_pick")));
    for (const Json& tie : analysis.at("ties")) {
        add("tied", tie, "");
    }
    return section(rows);
}

std::string last_version(const Json& analysis) {
    const Json compared = analysis.value("last_version", Json());
    return compared.is_null() ? "" : "\n" + text_of(compared, "text") + "\n";
}

std::string trust(const Json& analysis) {
    std::string text;
    for (const Json& flag : analysis.at("trust")) {
        text += fmt::format("{:<8} {}\n", text_of(flag, "level"), text_of(flag, "text"));
    }
    return text.empty() ? "" : "\n" + text;
}

std::string importance(const Json& analysis) {
    Rows rows{{"PARAMETER", "SHARE OF THE SPREAD", "BEST VALUE"}};
    for (const Json& effect : analysis.at("importance")) {
        const Json& values = effect.at("values");
        const auto best = std::min_element(values.begin(), values.end(), [](auto& a, auto& b) {
            return a.at("best_us") < b.at("best_us");
        });
        rows.push_back({text_of(effect, "name"),
                        fmt::format("{:.0f}%", 100 * effect.at("share").get<double>()),
                        to_string(best->at("value").get<Scalar>())});
    }
    return section(rows);
}

std::string sizes(const Json& report) {
    Rows rows{{"SIZE", "TIME", "GAIN", "THIS WINNER THERE", "WINNER"}};
    for (const Json& outcome : report.at("analysis").at("across_sizes")) {
        const Json& series = series_with(report, outcome.at("series"));
        rows.push_back({series_size_text(series), time_text(series.at("best")),
                        gain_text(series.at("gain_over_default")),
                        ratio_text(outcome.at("slowdown")), config_text(series.at("best"))});
    }
    return rows.size() > 2 ? section(rows) : "";
}

std::string comparisons(const Json& report) {
    Rows rows{{"COMPARED WITH", "TIME", "THIS WINNER THERE", "ITS WINNER HERE", "WINNER"}};
    for (const Json& comparison : report.at("analysis").at("comparisons")) {
        const Json& series = series_with(report, comparison.at("series"));
        std::string caveat = comparison.at("comparable") == true ? "" : " (timed otherwise)";
        if (comparison.at("same_size") == false) {
            caveat = " (at " + series_size_text(series) + ")";
        }
        rows.push_back(
            {comparison.at("differs_in") == "version"
                 ? fmt::format("version {:.8}", text_of(series, "version"))
                 : device_text(series),
             time_text(series.at("best")) + caveat, ratio_text(comparison.at("our_best_there")),
             ratio_text(comparison.at("their_best_here")), config_text(series.at("best"))});
    }
    return section(rows);
}

std::string code(const Json& analysis) {
    std::string text;
    for (const Json& snippet : analysis.at("code")) {
        const std::string lines = text_of(snippet, "text");
        text += fmt::format("\n{}:\n    {}\n", text_of(snippet, "title"),
                            fmt::join(split(trim(lines), '\n'), "\n    "));
    }
    return text;
}

}  // namespace

std::string report_text(const Json& report) {
    const Json& analysis = report.at("analysis");
    if (analysis.is_null()) {
        return fmt::format(
            "{} is registered, and nothing has been tried yet; see `warpfit tune`.\n",
            text_of(report.at("kernel"), "name"));
    }
    const std::string why = text_of(analysis, "explanation");
    return heading(report) + contenders(analysis) + last_version(analysis) +
           (why.empty() ? "" : "\n" + why + "\n") + trust(analysis) + importance(analysis) +
           sizes(report) + comparisons(report) + code(analysis);
}

}  // namespace warpfit::cli
