#include "text/sweep_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "report/code.hpp"
#include "report/explanation.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t ties_shown = 3;

const Trial* trial_of(const SizeResult& result, const std::optional<Config>& config) {
    const auto found = std::ranges::find(result.trials, config, &Trial::config);
    return found == result.trials.end() ? nullptr : &*found;
}

std::string first_line(const std::string& text) {
    const auto lines = split(text, '\n');
    const auto error = std::ranges::find_if(
        lines, [](std::string_view line) { return line.find("error") != line.npos; });
    return printable(error != lines.end() ? *error : text.substr(0, text.find('\n')));
}

/// `45 configs: 40 ok, 5 crashed`, and the first reason for each kind of failure.
std::string tally(const std::vector<Trial>& trials) {
    std::map<TrialStatus, int> counts;
    std::string examples;
    for (const Trial& trial : trials) {
        if (++counts[trial.status] == 1 && !trial.timed()) {
            examples += fmt::format("  {} is {}: {}\n", printable(to_string(trial.config)),
                                    to_string(trial.status), first_line(trial.reason));
        }
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [status, count] : counts) {
        parts.push_back(fmt::format("{} {}", count, to_string(status)));
    }
    return fmt::format("{} config{}: {}\n{}", trials.size(), trials.size() == 1 ? "" : "s",
                       fmt::join(parts, ", "), examples);
}

std::vector<std::string> row(const std::string& role, const Trial& trial, const Trial& best) {
    if (!trial.timed()) {
        return {role, std::string(to_string(trial.status)), "", "", to_string(trial.config)};
    }
    const Timing& timing = trial.timing;
    const std::string gain = &trial == &best ? (role == "best" ? "" : "same")
                             : trial.tied    ? "tie"
                                             : format_ratio(timing.time_us / best.timing.time_us);
    return {role, format_time(timing.time_us),
            fmt::format("{} to {}", format_time(timing.low_us), format_time(timing.high_us)), gain,
            to_string(trial.config)};
}

std::string ranking_table(const SizeResult& result, const Trial& best) {
    const Trial* baseline = trial_of(result, result.baseline);
    const Trial* pick = trial_of(result, result.verdict->occupancy_pick);
    const bool is_pipeline = result.key.timer == Timer::host;
    Rows rows = {{"", "time", "95% interval", "gain", "config"}, row("best", best, best)};
    for (const Trial& trial : result.trials) {
        if (is_pipeline && trial.finalist && &trial != &best && &trial != baseline) {
            rows.push_back(row("finalist", trial, best));
        } else if (trial.tied && &trial != baseline && &trial != pick &&
                   rows.size() < 2 + ties_shown) {
            rows.push_back(row("tied", trial, best));
        }
    }
    if (baseline != nullptr) {
        rows.push_back(row("default", *baseline, best));
    }
    if (pick != nullptr) {
        rows.push_back(row("occupancy API", *pick, best));
    }
    return format_table(rows);
}

std::string indented(const Snippet& snippet) {
    return fmt::format("\n{}:\n  {}\n", snippet.title,
                       fmt::join(split(printable(snippet.text), '\n'), "\n  "));
}

}  // namespace

std::string sweep_text(const Spec& spec, const SweepResult& result,
                       const std::vector<std::string>& remarks) {
    const DeviceClass& device = result.device.device_class;
    std::string text;
    std::vector<Snippet> snippets;
    for (const SizeResult& at_size : result.results) {
        text += fmt::format("{}{} at {} on {} ({}), {} timer, {} cache\n", text.empty() ? "" : "\n",
                            result.kernel, describe_size(at_size.key.size), result.device.id,
                            printable(device.model), to_string(at_size.key.timer),
                            to_string(at_size.key.cache));
        text += at_size.trials.empty() ? "" : tally(at_size.trials);
        if (at_size.verdict) {
            const Trial& best = *trial_of(at_size, at_size.verdict->winner);
            text += "\n" + ranking_table(at_size, best);
            if (const std::size_t index = &at_size - result.results.data();
                index < remarks.size() && !remarks[index].empty()) {
                text += "\n" + printable(remarks[index]) + "\n";
            }
            const Trial* baseline = trial_of(at_size, at_size.baseline);
            for (const std::string& why :
                 {explain_slower_winner(best, at_size.trials, at_size.key.objective),
                  explain_winner(best, baseline ? std::optional(*baseline) : std::nullopt)}) {
                text += why.empty() ? "" : "\n" + printable(why) + "\n";
            }
            snippets = code_to_copy(spec, device.backend, best);
        }
    }
    if (!snippets.empty() && result.results.back().key.objective != Objective::time) {
        text += "\nApplications get this config until you tune for time again.\n";
    }
    // Only the last snippet, the client's, holds for every size, so with several sizes it alone is
    // shown.
    for (const Snippet& snippet : snippets) {
        text += result.results.size() == 1 || &snippet == &snippets.back() ? indented(snippet) : "";
    }
    return text;
}

std::string dry_run_text(const SweepResult& result) {
    std::string text;
    for (const SizeResult& at_size : result.results) {
        Rows rows = {{"config", "registers", "shared", "spills", "blocks/SM", "occupancy", ""}};
        for (const Trial& trial : at_size.trials) {
            const KernelResources& used = trial.resources;
            if (trial.status == TrialStatus::ok) {
                rows.push_back({to_string(trial.config), std::to_string(used.registers),
                                std::to_string(used.static_shared + trial.launch.shared_bytes),
                                std::to_string(used.spill_bytes),
                                std::to_string(trial.blocks_per_sm), format_share(trial.occupancy),
                                fmt::format("limited by {}", fmt::join(trial.limiters, ", "))});
            } else {
                rows.push_back(
                    {to_string(trial.config), "", "", "", "", "",
                     fmt::format("{}: {}", to_string(trial.status), first_line(trial.reason))});
            }
        }
        text += fmt::format("{}\n{} at {} for {}, compiled but not run\n{}", format_table(rows),
                            result.kernel, describe_size(at_size.key.size),
                            result.device.device_class.architecture, tally(at_size.trials));
    }
    return text;
}

}  // namespace warpfit::cli
