#include "check/dry_run.hpp"

#include <fmt/format.h>

#include <deque>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "core/resolve_launch.hpp"
#include "occupancy/occupancy.hpp"
#include "search/search.hpp"
#include "tune/preconditions.hpp"
#include "tune/running/trial_facts.hpp"
#include "tune/searching/budget.hpp"
#include "tune/sweep.hpp"
#include "worker/devices.hpp"

namespace warpfit {
namespace {

DeviceInfo imagined_device(const Spec& spec, const std::string& name) {
    if (const auto why = why_no_dry_run(spec, name)) {
        throw InputError(spec.files.origin + ": " + *why);
    }
    const Architecture& arch = parse_architecture(name);
    const bool as_cuda = arch.vendor == Vendor::nvidia && spec.sources.contains(Backend::cuda);
    // Keeps a suffix such as that of sm_90a.
    const std::string spelt = lower_case(name);
    return {.id = "none",
            .device_class = {as_cuda ? Backend::cuda : Backend::hip,
                             spelt.starts_with(arch.name) ? spelt : std::string(arch.name),
                             "no device", typical_device.sm_count},
            .limits = device_limits(arch)};
}

Trial judge(const Spec& spec, const DeviceInfo& device, const Size& size, const Config& config,
            const Build& build) {
    Trial trial{
        .config = config, .status = TrialStatus::compile_failed, .reason = build.compiled.log};
    if (build.compiled.variant) {
        const Architecture& arch = parse_architecture(device.device_class.architecture);
        trial.resources = build.compiled.variant->resources;
        const LaunchSite site{device.limits, device.device_class.sm_count, trial.resources};
        std::vector<Value> values = spec.rules.bind(size, config, facts_of(device));
        const ResolvedLaunch resolved =
            resolve_launch(spec.rules.function(), values, 1, site, [&](const Launch& launch) {
                return occupancy(arch, site.kernel, launch).blocks_per_sm;
            });
        trial.launch = resolved.launch.value_or(Launch{});
        trial.blocks_per_sm = resolved.blocks_per_sm;
        trial.status = resolved.launchable ? TrialStatus::ok : TrialStatus::unlaunchable;
        trial.reason =
            resolved.launchable ? "" : why_unlaunchable(spec.rules, values, site, resolved);
    }
    add_facts(trial, device, build);
    return trial;
}

void judge_configs(const Spec& spec, const SweepRequest& request, const DeviceInfo& device,
                   CompilePool& compilers, SizeResult& result,
                   const std::function<void(const SweepProgress&)>& on_progress) {
    const Size& size = result.key.size;
    const Space space(spec, size, facts_of(device));
    const auto search =
        make_search(space, {.strategy = request.budget ? Strategy::random : Strategy::exhaustive,
                            .seed = request.seed.value_or(0)});
    const auto space_size = static_cast<std::int64_t>(
        request.budget ? std::min<std::uint64_t>(space.total(), INT64_MAX) : space.count().valid);
    const auto enough_for_all_cores = static_cast<std::int64_t>(8 * compilers.width());
    Budget budget(spec, request.budget);
    const Stopwatch clock;
    for (std::deque<Config> compiling{spec.default_config}; !compiling.empty();) {
        const Config& config = compiling.front();
        const auto refused = refuse_before_compiling(spec, device, size, config);
        result.trials.push_back(
            refused ? *refused
                    : judge(spec, device, size, config, compilers.compile(config).get()));
        budget.count(result.trials.back());
        compiling.pop_front();
        while (std::ssize(compiling) < std::min(enough_for_all_cores, budget.left())) {
            const std::vector<Point> points = search->ask(1);
            if (points.empty()) {
                break;
            }
            if (Config next = space.config(points[0]); next != spec.default_config) {
                if (!refuse_before_compiling(spec, device, size, next)) {
                    compilers.compile(next);
                }
                compiling.push_back(std::move(next));
            }
        }
        const auto tried = std::ssize(result.trials);
        const auto planned = compiling.empty() ? tried : budget.planned(space_size);
        on_progress({.phase = SweepPhase::compiling,
                     .size = size,
                     .tried = tried,
                     .planned = planned,
                     .seconds_left = clock.seconds() / tried * (planned - tried)});
    }
}

}  // namespace

std::optional<std::string> why_no_dry_run(const Spec& spec, const std::string& architecture) {
    const bool for_nvidia = parse_architecture(architecture).vendor == Vendor::nvidia;
    if (!spec.alternatives.empty()) {
        return "a dry run judges one kernel; for a pipeline's, give its source to `warpfit "
               "occupancy`";
    }
    if (!spec.sources.contains(Backend::hip) &&
        !(for_nvidia && spec.sources.contains(Backend::cuda))) {
        return fmt::format("sources: a dry run for {} needs one for {}", architecture,
                           for_nvidia ? "cuda" : "hip");
    }
    return std::nullopt;
}

Trial dry_trial(const Spec& spec, const std::string& architecture, const Size& size,
                const Config& config, const std::stop_token& stop) {
    const DeviceInfo device = imagined_device(spec, architecture);
    if (std::optional<Trial> refused = refuse_before_compiling(spec, device, size, config)) {
        return std::move(*refused);
    }
    CompilePool compilers(spec, target_of(device), "", stop);
    return judge(spec, device, size, config, compilers.compile(config).get());
}

SweepResult dry_run(const Spec& spec, const SweepRequest& request, const std::string& architecture,
                    const std::function<void(const SweepProgress&)>& on_progress,
                    const std::stop_token& stop, const WorkerCommand& worker_command) {
    SweepResult result{.kernel = spec.name, .device = imagined_device(spec, architecture)};
    const DeviceInfo& device = result.device;
    const DeviceClass& kind = device.device_class;
    CompilePool compilers(spec, {kind.backend, kind.architecture}, "", stop, worker_command);
    try {
        const Build usual = compilers.compile(spec.default_config).get();
        check_default(spec, kind.backend, usual.compiled);
        result.device.compiler_version = usual.compiler_version;
        if (const auto why = offline_compiler_note(spec, device)) {
            result.notes.push_back(*why);
        }
        for (const Size& size : sizes_to_sweep(spec, request)) {
            result.results.push_back(
                {.key = {spec.hash, kind.key(), size}, .baseline = spec.default_config});
            judge_configs(spec, request, device, compilers, result.results.back(), on_progress);
        }
    } catch (const Stopped&) {
        result.stopped = true;
    }
    return result;
}

}  // namespace warpfit
