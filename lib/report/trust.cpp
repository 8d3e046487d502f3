#include "report/trust.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/figures.hpp"
#include "core/verdict_notes.hpp"

namespace warpfit {
namespace {

using enum TrustFlag::Level;

/// An interval wider than this share of the time hides gains that users care about.
constexpr double wide_interval = 0.10;

TrustFlag timer_flag(Timer timer) {
    if (timer == Timer::host) {
        return {"timer", note, "Timed as a whole by the host's clock, with launch overhead."};
    }
    return timer == Timer::cupti
               ? TrustFlag{"timer", ok, "Timed on the device by CUPTI, without launch overhead."}
               : TrustFlag{"timer", note,
                           "Timed by events, which add microseconds to a short kernel's time."};
}

TrustFlag cache_flag(CacheMode cache) {
    return {"cache", note,
            cache == CacheMode::warm
                ? "The cache was warm, as when a program launches the kernel in a loop."
                : "The cache was flushed before each run."};
}

TrustFlag contention_flag(const DeviceClass& device, const Trial& best, const TrialTable& table) {
    const auto contended = std::ranges::count_if(table.rows, &TrialRow::contended);
    const bool is_watched = device.architecture == "cpu" ||
                            device.architecture.starts_with("sm_") ||
                            device.model.starts_with("NVIDIA");
    if (contended == 0 && !is_watched) {
        return {"contention", note,
                "No other process was seen, but warpfit sees them only on NVIDIA's GPUs and on "
                "CPUs."};
    }
    if (contended == 0) {
        return {"contention", ok, "No other process was seen using the device."};
    }
    return {"contention", warning,
            fmt::format("Another process used the device during {} of {} trials{}.", contended,
                        table.rows.size(), best.contended ? ", the winner's among them" : "")};
}

TrustFlag output_flag(const Series& series, const TrialTable& table,
                      const std::optional<Spec>& spec) {
    std::vector<std::string> doubts =
        series.verdict ? output_doubts(*series.verdict) : std::vector<std::string>();
    if (doubts.empty() && spec && !compares_output(*spec)) {
        doubts.emplace_back("No output is compared, so nothing shows that a config is right.");
    }
    if (const auto wrong =
            std::ranges::count(table.rows, TrialStatus::wrong_output, &TrialRow::status)) {
        doubts.push_back(
            fmt::format("{} of the configs gave wrong output and {} left out; the kernel may have "
                        "a bug, or lack a constraint.",
                        wrong, wrong == 1 ? "was" : "were"));
    }
    if (doubts.empty() && !series.verdict) {
        return {"output", note,
                "No timed config differed from the default. Whether its output proves anything is "
                "known once the sweep has finished."};
    }
    return doubts.empty() ? TrustFlag{"output", ok, "Every timed config gave the reference output."}
                          : TrustFlag{"output", warning, fmt::to_string(fmt::join(doubts, " "))};
}

TrustFlag awkward_flag(AwkwardCheck check) {
    if (check == AwkwardCheck::passed) {
        return {"awkward_size", ok, "The winner is also right at an awkward size."};
    }
    const bool failed = check == AwkwardCheck::failed;
    return {"awkward_size", failed ? warning : note,
            fmt::format("The winner {} at an awkward size, so it is served for this size only.",
                        failed ? "failed" : "was not checked")};
}

TrustFlag interval_flag(const Timing& timing) {
    const double width = (timing.high_us - timing.low_us) / timing.time_us;
    const bool wide = width > wide_interval;
    return {
        "interval", wide ? warning : ok,
        fmt::format("The winner's interval spans {} of its time, over {} samples{}.",
                    format_share(width, 1), timing.samples, wide ? "; the timing is noisy" : "")};
}

/// The numeric tunables whose winning value is their largest candidate.
std::vector<std::string> at_upper_edge(const Config& winner, const Spec& spec) {
    std::vector<std::string> names;
    for (const Tunable& tunable : spec.tunables) {
        const auto found = winner.find(tunable.name);
        if (tunable.values.size() > 2 && found != winner.end() &&
            std::holds_alternative<std::int64_t>(found->second) &&
            found->second == std::ranges::max(tunable.values)) {
            names.push_back("`" + tunable.name + "`");
        }
    }
    return names;
}

void add_winner_flags(std::vector<TrustFlag>& flags, const Trial& best,
                      const std::optional<Spec>& spec) {
    // Without a spec, as after `optimize` or a capture, no other size is ever served.
    if (spec && compares_output(*spec)) {
        flags.push_back(awkward_flag(best.awkward));
    }
    if (has_interval(best.timing)) {
        flags.push_back(interval_flag(best.timing));
    }
    if (const auto edge = spec ? at_upper_edge(best.config, *spec) : std::vector<std::string>{};
        !edge.empty()) {
        flags.push_back({"range", note,
                         fmt::format("The winner has the largest candidate of {}; a larger one, "
                                     "if it can launch, may be faster.",
                                     fmt::join(edge, ", "))});
    }
}

}  // namespace

std::vector<std::string> output_doubts(const Verdict& verdict) {
    std::vector<std::string> doubts = verdict.notes;
    std::erase_if(doubts, [](const std::string& text) { return text.starts_with(remark_prefix); });
    return doubts;
}

std::vector<TrustFlag> trust_flags(const SeriesSummary& summary, const TrialTable& table,
                                   const std::optional<Spec>& spec) {
    const Series& series = summary.series;
    if (summary.imported()) {
        return {{"imported", warning,
                 fmt::format("Imported from {}. Another tool measured these times; warpfit has "
                             "neither timed nor checked them.",
                             series.imported_from.empty() ? "a file" : series.imported_from)}};
    }
    std::vector<TrustFlag> flags;
    if (!summary.stale.empty()) {
        flags.push_back(
            {"stale", warning, summary.stale + (summary.draft ? "" : " Sweep it again.")});
    }
    if (summary.serving && summary.serving->winner_excluded) {
        flags.push_back(
            {"excluded", warning,
             "The spec has been edited since, and rules out the winner. Sweep it again."});
    }
    if (!series.verdict) {
        flags.push_back({"unfinished", warning,
                         "No sweep has found a winner yet. Starting the same one resumes it."});
    } else {
        for (const std::string& text : series.verdict->notes) {
            if (text.starts_with(remark_prefix)) {
                flags.push_back({"sweep", note, text.substr(remark_prefix.size())});
            }
        }
    }
    if (summary.best) {
        flags.push_back(output_flag(series, table, spec));
        flags.push_back(contention_flag(summary.device, *summary.best, table));
        flags.push_back(timer_flag(series.key.timer));
        flags.push_back(cache_flag(series.key.cache));
        if (series.verdict) {
            add_winner_flags(flags, *summary.best, spec);
        }
    }
    std::ranges::stable_sort(flags, {}, &TrustFlag::level);
    return flags;
}

}  // namespace warpfit
