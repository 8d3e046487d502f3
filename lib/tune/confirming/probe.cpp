#include "tune/confirming/probe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/resolve_launch.hpp"
#include "measure/data_file.hpp"
#include "measure/host_data.hpp"
#include "measure/statistics.hpp"
#include "tune/running/timing_policy.hpp"

namespace warpfit {
namespace {

/// Times say nothing of which config uses the least energy.
bool wants_times(const SweepContext& context) {
    return context.request.objective == Objective::time;
}

bool is_due(const SweepContext& context, const Size& size, const Trial& trial) {
    const bool lacks_time = trial.awkward == AwkwardCheck::passed && wants_times(context) &&
                            !trial.probes_us.contains(size);
    return (trial.awkward == AwkwardCheck::not_run || lacks_time) &&
           can_launch(context, size, trial);
}

/// The run that checks the output is the warm-up, or else the only run if it is long.
void check_and_time(DeviceRunner& runner, Trial& trial) {
    const double cold_us = runner.verify(trial);
    const int runs = static_cast<int>(
        std::min(timing_policy_of(runner.device()).probe_us / std::max(cold_us, 1.0), 5.0));
    if (trial.status == TrialStatus::ok) {
        trial.timing =
            summarise(runs > 0 ? runner.sample(trial, runs, cold_us) : std::vector{cold_us});
    }
}

}  // namespace

bool can_launch(const SweepContext& context, const Size& size, const Trial& trial) {
    const LaunchRules& rules = context.spec.rules;
    const DeviceInfo& device = context.first_runner().device();
    const int blocks = std::max(1, trial.blocks_per_sm);
    std::vector<Value> values = rules.bind(size, trial.config, facts_of(device));
    return resolve_launch(rules.function(), values, blocks,
                          {device.limits, device.device_class.sm_count, trial.resources},
                          [&](const Launch&) { return blocks; })
        .launchable;
}

bool has_data(const Spec& spec, const Size& size) {
    try {
        check_files(spec, size);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

bool is_worth_probing(const SweepContext& context, const Size& size,
                      std::span<const Trial> trials) {
    return can_launch(context, size, {.config = context.spec.default_config}) &&
           std::ranges::any_of(trials,
                               [&](const Trial& each) { return is_due(context, size, each); });
}

std::optional<std::string> probe(const SweepContext& context, const Problem& problem,
                                 std::span<Trial> trials) {
    DeviceRunner& runner = context.first_runner();
    try {
        check_arguments(context.spec, problem.size, runner.device());
        runner.prepare(problem);
    } catch (const InputError& error) {
        return error.what();
    }
    for (Trial& trial : trials) {
        if (!is_due(context, problem.size, trial)) {
            continue;
        }
        const Trial checked =
            wants_times(context)
                ? runner.attempt(trial.config, [&](Trial& each) { check_and_time(runner, each); })
                : runner.check(trial.config);
        if (checked.status == TrialStatus::compile_failed) {
            continue;  // A new compiler's refusal says nothing about the size.
        }
        const bool passed = checked.status == TrialStatus::ok;
        trial.awkward = passed ? AwkwardCheck::passed : AwkwardCheck::failed;
        if (!passed) {
            trial.reason = fmt::format("{} at {}: {}", to_string(checked.status),
                                       to_string(problem.size), checked.reason);
        } else if (wants_times(context)) {
            trial.probes_us[problem.size] = checked.timing.time_us;
        }
    }
    return std::nullopt;
}

}  // namespace warpfit
