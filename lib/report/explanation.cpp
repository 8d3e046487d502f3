#include "report/explanation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/figures.hpp"

namespace warpfit {
namespace {

/// What a warp that stalls for each reason is doing.
constexpr std::pair<const char*, const char*> stall_phrases[] = {
    {"stall_long_scoreboard", "waiting for global memory"},
    {"stall_short_scoreboard", "waiting for shared memory or special functions"},
    {"stall_barrier", "waiting at barriers"},
    {"stall_math_pipe_throttle", "queueing for arithmetic units"},
    {"stall_mio_throttle", "queueing for shared memory"},
    {"stall_lg_throttle", "queueing to load and store"},
    {"stall_wait", "waiting for their own last result"},
    {"stall_not_selected", "ready while others issue"},
    {"stall_no_instruction", "waiting for instructions"}};

/// The counters that are better when higher, and their names.
constexpr std::pair<const char*, const char*> share_labels[] = {
    {"achieved_occupancy", "achieved occupancy"},
    {"dram_throughput", "DRAM throughput"},
    {"compute_throughput", "compute throughput"},
    {"l1_hit_rate", "L1 hit rate"},
    {"l2_hit_rate", "L2 hit rate"}};

double metric(const Trial& trial, const std::string& name) {
    const auto found = trial.metrics.find(name);
    return found == trial.metrics.end() ? 0 : found->second;
}

/// The two largest changes that count in the winner's favour.
std::vector<std::string> reasons_for(const Trial& winner, const Trial& baseline) {
    std::multimap<double, std::string, std::greater<>> changes;
    const auto compare = [&](const char* name, const std::string& subject, double direction) {
        const double from = metric(baseline, name);
        const double to = metric(winner, name);
        if (const double gain = direction * (to - from); gain >= 0.05) {
            changes.emplace(
                gain, fmt::format("{} {} from {} to {}", subject, direction > 0 ? "rises" : "falls",
                                  format_share(from), format_share(to)));
        }
    };
    for (const auto& [name, label] : share_labels) {
        compare(name,
                std::string_view(name).ends_with("_rate") ? fmt::format("the {}", label) : label,
                1);
    }
    for (const auto& [name, phrase] : stall_phrases) {
        compare(name, fmt::format("the time that warps spend {}", phrase), -1);
    }
    std::vector<std::string> reasons;
    for (auto change = changes.begin(); change != changes.end() && reasons.size() < 2; ++change) {
        reasons.push_back(change->second);
    }
    return reasons;
}

const std::pair<const char*, const char*>& main_stall(const Trial& trial) {
    return *std::ranges::max_element(stall_phrases, {},
                                     [&](const auto& each) { return metric(trial, each.first); });
}

std::string against_the_roof(const Trial& winner) {
    // Bytes and time both come from the counting pass, whose cache is not that of the timed runs.
    const double memory = metric(winner, "dram_throughput");
    const double peak = metric(winner, "peak_flops_per_s");
    const double compute =
        peak > 0 ? metric(winner, "flops") / (winner.timing.time_us / 1e6) / peak : 0;
    const auto& [stall, phrase] = main_stall(winner);
    return fmt::format("It reaches {} of the {} roof, and its warps spend {} of their time {}.",
                       format_share(std::max(memory, compute)),
                       memory >= compute ? "memory" : "arithmetic",
                       format_share(metric(winner, stall)), phrase);
}

}  // namespace

std::string explain_winner(const Trial& winner, const std::optional<Trial>& baseline) {
    const bool differs = baseline && baseline->config != winner.config;
    std::vector<std::string> sentences;
    if (const double energy = metric(winner, "energy_uj"); energy > 0) {
        const double usual = differs ? metric(*baseline, "energy_uj") : 0;
        sentences.push_back(fmt::format(
            "One run of the winner takes {:.4g} mJ{}.", energy / 1000,
            usual > 0 ? fmt::format(", and of the default {:.4g} mJ", usual / 1000) : ""));
    }
    if (winner.metrics.contains("achieved_occupancy")) {
        if (differs && baseline->metrics.contains("achieved_occupancy")) {
            const std::vector<std::string> reasons = reasons_for(winner, *baseline);
            sentences.push_back(reasons.empty()
                                    ? "The winner's counters are much like the default's."
                                    : fmt::format("From the default to the winner, {}.",
                                                  fmt::join(reasons, ", and ")));
        }
        sentences.push_back(against_the_roof(winner));
    }
    return fmt::format("{}", fmt::join(sentences, " "));
}

std::vector<std::pair<std::string, std::string>> counter_texts(const Trial& trial) {
    std::vector<std::pair<std::string, std::string>> texts;
    if (trial.metrics.contains("achieved_occupancy")) {
        for (const auto& [name, label] : share_labels) {
            texts.emplace_back(label, trial.metrics.contains(name)
                                          ? format_share(metric(trial, name))
                                          : "not read");
        }
        const auto& [stall, phrase] = main_stall(trial);
        texts.emplace_back("main stall",
                           fmt::format("{} {}", format_share(metric(trial, stall)), phrase));
    }
    return texts;
}

std::string explain_slower_winner(const Trial& winner, const std::vector<Trial>& trials,
                                  Objective objective) {
    const Trial* fastest = &winner;
    for (const Trial& trial : trials) {
        if (trial.finalist && trial.timed() && trial.timing.time_us < fastest->timing.time_us) {
            fastest = &trial;
        }
    }
    if (fastest == &winner) {
        return "";
    }
    return fmt::format("{} took less time ({}), but {}.", to_string(fastest->config),
                       format_time(fastest->timing.time_us),
                       objective == Objective::energy
                           ? "this sweep chose by energy"
                           : "not clearly less. The earlier winner was kept, so that noise does "
                             "not change what is served");
}

}  // namespace warpfit
