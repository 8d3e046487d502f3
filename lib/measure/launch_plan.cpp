#include "measure/launch_plan.hpp"

#include <algorithm>

#include "core/launchable.hpp"
#include "core/resolve_launch.hpp"
#include "measure/signature.hpp"

namespace warpfit {
namespace {

/// What queues the steps, in order.
std::function<void()> plan_steps(const PipelineParts& parts, const std::vector<Step>& steps,
                                 Trial& first, bool describe_first, std::uint64_t condition = 0) {
    struct Planned {
        Kernel* kernel;
        Launch launch;
        std::vector<KernelArgument> parameters;
    };
    std::vector<Planned> planned;
    for (const Step& step : steps) {
        const std::string& entry = step.entry.at(parts.info.device_class.backend);
        Kernel& kernel = parts.load(entry);
        Trial facts{.config = first.config, .resources = kernel.resources()};
        auto obstacle = step_mismatch(parts.spec, step, kernel.parameter_sizes());
        obstacle =
            obstacle ? obstacle : plan_launch(kernel, parts.info, step.rules, parts.size, facts);
        if (obstacle) {
            throw Failure(entry + ": " + *obstacle);
        }
        if (describe_first && planned.empty()) {
            first = facts;
        }
        planned.push_back({&kernel, facts.launch});
        for (const std::size_t index : step.arguments) {
            planned.back().parameters.push_back(
                index == Step::condition
                    ? std::string(reinterpret_cast<const char*>(&condition), sizeof condition)
                    : parts.arguments[index]);
        }
    }
    return [&device = parts.device, planned] {
        for (const auto& [kernel, launch, parameters] : planned) {
            device.launch(*kernel, launch, parameters);
        }
    };
}

}  // namespace

std::optional<std::string> plan_launch(Kernel& kernel, const DeviceInfo& device,
                                       const LaunchRules& rules, const Size& size, Trial& trial) {
    const LaunchSite site{device.limits, device.device_class.sm_count, trial.resources};
    std::vector<Value> values = rules.bind(size, trial.config, facts_of(device));
    const ResolvedLaunch resolved =
        resolve_launch(rules.function(), values, 1, site, [&](const Launch& launch) {
            // A driver answers only for a block that the device and the kernel allow.
            return is_launchable(site.limits, site.sm_count, site.kernel,
                                 with_least_grid(launch, site.kernel), 1)
                       ? kernel.configure(launch)
                       : 0;
        });
    trial.launch = resolved.launch.value_or(Launch{});
    trial.blocks_per_sm = resolved.blocks_per_sm;
    if (!resolved.launchable) {
        return why_unlaunchable(rules, values, site, resolved);
    }
    if (!kernel.clusters_fit(trial.launch)) {
        return no_room_for_cluster(site.kernel, trial.launch);
    }
    return std::nullopt;
}

std::function<void()> plan_pipeline(const PipelineParts& parts, Trial& trial) {
    const Alternative& alternative = *alternative_of(parts.spec, trial.config);
    if (alternative.device_launch && !parts.info.device_class.architecture.starts_with("sm_")) {
        throw Failure("a launch from the device needs a CUDA device");
    }
    auto before = plan_steps(parts, alternative.steps, trial, true);
    if (!alternative.branch) {
        return before;
    }
    const Branch& branch = *alternative.branch;
    const auto then = plan_steps(parts, branch.then, trial, false);
    const auto otherwise = plan_steps(parts, branch.otherwise, trial, false);
    if (!branch.flag) {
        return required(parts.device.abilities().graphs)
            .branching_graph(
                [&](std::uint64_t handle) {
                    return plan_steps(parts, alternative.steps, trial, false, handle);
                },
                then, otherwise);
    }
    Region flag = std::get<Region>(parts.arguments[*branch.flag]);
    flag.bytes = size_of(std::get<ArrayArgument>(parts.spec.arguments[*branch.flag].what).type);
    return [=, &device = parts.device] {
        before();
        std::uint64_t value = 0;
        device.download(&value, flag);
        value != 0 ? then() : otherwise();
    };
}

}  // namespace warpfit
