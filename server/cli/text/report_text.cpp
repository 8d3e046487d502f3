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

/// What the document has worded, or a dash where that is empty.
std::string worded(const Json& json, const char* member) {
    const std::string text = json.is_null() ? "" : text_of(json.at("text"), member);
    return text.empty() ? "-" : text;
}

std::string time_text(const Json& trial) {
    return !trial.is_null() && trial.at("time_us").is_null() ? text_of(trial, "status")
                                                             : worded(trial, "time");
}

std::string config_text(const Json& trial) {
    return trial.is_null() ? "-" : to_string(trial.at("config").get<Config>());
}

std::string series_size_text(const Json& series) {
    return to_string(series.at("size").get<Size>());
}

std::string slowdown_text(const Json& gain) {
    return gain.is_null() ? "not timed" : worded(gain, "whole");
}

std::string paragraph(const std::string& text) { return text.empty() ? "" : "\n" + text + "\n"; }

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
                       worded(series, "device"), series.at("size").empty() ? "" : " at ",
                       series_size_text(series), fmt::join(counts, ", "));
}

std::string contenders(const Json& analysis) {
    Rows rows{{"", "TIME", "95% INTERVAL", "WINNER'S GAIN", "CONFIG"}};
    const auto add = [&](const std::string& label, const Json& trial, const Json& gain) {
        if (!trial.is_null()) {
            rows.push_back({label, time_text(trial), worded(trial, "interval"),
                            gain.is_null() ? "" : worded(gain, "whole"), config_text(trial)});
        }
    };
    const Json& series = analysis.at("series");
    add(worded(series, "best"), series.at("best"), nullptr);
    if (const Json& served = series.at("served");
        !served.is_null() && served.at("is_winner") == false) {
        add("served", served.at("trial"), served.at("slowdown"));
    }
    add("default", series.at("default"), series.at("gain_over_default"));
    add("occupancy API", series.at("occupancy_pick"), series.at("gain_over_occupancy_pick"));
    for (const Json& tie : analysis.at("ties")) {
        add("tied", tie, nullptr);
    }
    return section(rows);
}

std::string last_version(const Json& analysis) {
    const Json compared = analysis.value("last_version", Json());
    return compared.is_null() ? "" : "\n" + text_of(compared, "text") + "\n";
}

std::string serving(const Json& analysis) {
    const Json& served = analysis.at("series").at("served");
    Rows rows{{"PINNED FOR", "CONFIG", ""}};
    for (const Json& pin : analysis.at("pins")) {
        const Json& size = pin.at("size");
        rows.push_back(
            {size.is_null() ? "all sizes" : to_string(size.get<Size>()), config_text(pin),
             pin.at("served") == true ? "Served." : "Not served. " + text_of(pin, "why_not")});
    }
    return paragraph(served.is_null() ? "" : text_of(served, "text")) + section(rows);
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
        rows.push_back({text_of(effect, "name"), worded(effect, "share"),
                        to_string(best->at("value").get<Scalar>())});
    }
    return section(rows);
}

std::string sizes(const Json& report) {
    Rows rows{
        {"SIZE", "TIME", "GAIN OVER THE DEFAULT", "SLOWDOWN WITH THIS REPORT'S WINNER", "WINNER"}};
    for (const Json& outcome : report.at("analysis").at("across_sizes")) {
        const Json& series = series_with(report, outcome.at("series"));
        rows.push_back({series_size_text(series), time_text(series.at("best")),
                        worded(series.at("gain_over_default"), "whole"),
                        slowdown_text(outcome.at("loss")), config_text(series.at("best"))});
    }
    return rows.size() > 2 ? section(rows) : "";
}

std::string comparisons(const Json& report) {
    std::string text;
    for (const Json& comparison : report.at("analysis").at("comparisons")) {
        const Json& ours = report.at("analysis").at("series");
        const Json& theirs = series_with(report, comparison.at("series"));
        const auto row = [&](const char* side, const Json& series, const char* loss) {
            return std::vector{worded(comparison, side), series_size_text(series),
                               time_text(series.at("best")), slowdown_text(comparison.at(loss)),
                               config_text(series.at("best"))};
        };
        text +=
            section({{"COMPARISON", "SIZE", "TIME", "SLOWDOWN WITH THE OTHER'S WINNER", "WINNER"},
                     row("ours", ours, "loss_here"),
                     row("theirs", theirs, "loss_there")}) +
            worded(comparison, "summary") + "\n";
    }
    return text;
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
    return heading(report) + contenders(analysis) + paragraph(text_of(analysis, "slower_winner")) +
           last_version(analysis) + serving(analysis) +
           paragraph(text_of(analysis, "explanation")) + trust(analysis) + importance(analysis) +
           sizes(report) + comparisons(report) + code(analysis);
}

}  // namespace warpfit::cli
