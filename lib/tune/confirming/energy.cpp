#include "tune/confirming/energy.hpp"

#include <algorithm>
#include <random>

#include "measure/statistics.hpp"

namespace warpfit {
namespace {

constexpr std::size_t energy_candidates = 10;
constexpr int energy_rounds = 3;
/// Readings of one config differ by about this much.
constexpr double energy_tie = 1.02;

}  // namespace

Config choose_by_energy(const SweepContext& context, SizeSweep& at_size) {
    std::vector<std::pair<Trial, std::vector<double>>> candidates;
    std::size_t rank = 0;
    for (Trial& trial : at_size.trial_set.ranking()) {
        if (++rank <= energy_candidates || trial.finalist) {
            candidates.emplace_back(std::move(trial), std::vector<double>());
        }
    }
    DeviceRunner& runner = context.first_runner();
    std::mt19937_64 random(context.request.seed.value_or(std::random_device()()));
    for (int round = 0; round < energy_rounds; ++round) {
        std::ranges::shuffle(candidates, random);
        for (auto& candidate : candidates) {
            const Trial run = runner.attempt(candidate.first.config, [&](Trial&) {
                candidate.second.push_back(runner.worker().energy_uj());
            });
            if (run.status != TrialStatus::ok) {
                throw Failure("energy could not be measured: " + run.reason);
            }
            candidate.first.metrics["energy_uj"] = summarise(candidate.second).time_us;
        }
    }
    const auto energy_of = [](const auto& candidate) {
        return candidate.first.metrics.at("energy_uj");
    };
    const auto winner = *std::ranges::min_element(candidates, {}, energy_of);
    for (auto& candidate : candidates) {
        Trial& trial = candidate.first;
        trial.finalist = true;
        trial.tied = trial.config != winner.first.config &&
                     energy_of(candidate) < energy_tie * energy_of(winner);
        at_size.trial_set.put(trial);
    }
    return winner.first.config;
}

}  // namespace warpfit
