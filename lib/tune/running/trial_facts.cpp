#include "tune/running/trial_facts.hpp"

#include "core/launchable.hpp"
#include "occupancy/occupancy.hpp"

namespace warpfit {

std::optional<Trial> refuse_before_compiling(const Spec& spec, const DeviceInfo& device,
                                             const Size& size, const Config& config) {
    Trial trial{.config = config,
                .status = TrialStatus::unlaunchable,
                .driver_version = device.driver_version};
    try {
        trial.launch = spec.rules.launch(spec.rules.bind(size, config, facts_of(device)));
    } catch (const InputError& error) {
        trial.reason = error.what();
        return trial;
    }
    const auto obstacle = why_unlaunchable(device.limits, device.device_class.sm_count, {},
                                           with_least_grid(trial.launch, {}), 1);
    trial.reason = obstacle.value_or("");
    return obstacle ? std::optional(trial) : std::nullopt;
}

void add_facts(Trial& trial, const DeviceInfo& device, const Build& build) {
    trial.driver_version = device.driver_version;
    trial.compiler_version = build.compiler_version;
    if (!build.compiled.variant) {
        return;
    }
    trial.binary_hash = build.compiled.variant->hash;
    const Architecture* arch = find_architecture(device.device_class.architecture);
    if (arch == nullptr || trial.blocks_per_sm == 0) {
        return;
    }
    const Occupancy model = occupancy(*arch, trial.resources, trial.launch);
    if (model.blocks_per_sm > 0) {
        trial.occupancy = model.fraction() * trial.blocks_per_sm / model.blocks_per_sm;
    }
    for (const Limiter limiter : model.limiters()) {
        trial.limiters.emplace_back(to_string(limiter));
    }
}

std::optional<Launch> launch_by_formulas(const Spec& spec, const Size& size, const Config& config,
                                         const DeviceFacts& facts) {
    try {
        return spec.rules.launch(spec.rules.bind(size, config, facts));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

}  // namespace warpfit
