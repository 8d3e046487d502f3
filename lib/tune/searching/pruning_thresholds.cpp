#include "tune/searching/pruning_thresholds.hpp"

#include <algorithm>

namespace warpfit {

namespace {

/// Each alternative of a pipeline is tuned for itself.
Config group_of(const Spec& spec, const Config& config) {
    Config group = spec.rules.defines_of(config);
    if (!spec.alternatives.empty()) {
        group[alternative_name] = config.at(alternative_name);
    }
    return group;
}

}  // namespace

std::size_t define_sets(const Spec& spec, std::size_t cap) {
    std::size_t sets = 1;
    for (const Tunable& tunable : spec.tunables) {
        sets = std::min(cap, sets * (tunable.is_define ? tunable.values.size() : 1));
    }
    return sets;
}

PruningThresholds::PruningThresholds(const Spec& spec)
    : spec_(spec),
      few_sets_(define_sets(spec, max_served_define_sets + 1) <= max_served_define_sets),
      default_defines_(group_of(spec, spec.default_config)) {}

void PruningThresholds::add(const Trial& trial) {
    if (trial.status != TrialStatus::ok) {
        return;
    }
    const double time_us = trial.timing.time_us;
    overall_us_ = std::min(overall_us_.value_or(time_us), time_us);
    if (const Config defines = group_of(spec_, trial.config);
        few_sets_ || defines == default_defines_) {
        double& best_us = by_defines_us_.try_emplace(defines, time_us).first->second;
        best_us = std::min(best_us, time_us);
    }
}

std::optional<double> PruningThresholds::of(const Config& config) const {
    const Config defines = group_of(spec_, config);
    if (!few_sets_ && defines != default_defines_) {
        return overall_us_;
    }
    const auto found = by_defines_us_.find(defines);
    return found == by_defines_us_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace warpfit
