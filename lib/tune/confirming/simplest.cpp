#include "tune/confirming/simplest.hpp"

#include <algorithm>

#include "tune/running/timing_policy.hpp"
#include "tune/searching/exploration.hpp"

namespace warpfit {

std::vector<Config> simplify_fastest(const SweepContext& context, SizeSweep& at_size,
                                     double deadline_s) {
    std::vector<Config> steps;
    const TrialSet& trials = at_size.trial_set;
    if (!context.hooks.simpler || trials.fastest() == nullptr) {
        return steps;
    }
    const double margin = timing_policy_of(context.first_runner().device()).replacement_margin;
    for (Config config = trials.fastest()->config; context.clock.seconds() < deadline_s;) {
        const std::vector<Config> simpler = context.hooks.simpler(config);
        explore(context, at_size, {.wanted = simpler, .deadline_s = deadline_s});
        const std::vector<Trial> ranking = trials.ranking();
        const auto best = std::ranges::find_first_of(ranking, simpler, {}, &Trial::config);
        if (best == ranking.end() ||
            best->timing.time_us > (1 + margin) * ranking.front().timing.time_us) {
            break;
        }
        config = steps.emplace_back(best->config);
    }
    return steps;
}

}  // namespace warpfit
