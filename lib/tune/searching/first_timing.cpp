#include "tune/searching/first_timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/hash.hpp"
#include "measure/host_data.hpp"
#include "measure/statistics.hpp"
#include "tune/running/timing_policy.hpp"
#include "tune/running/trial_facts.hpp"

namespace warpfit {
namespace {

constexpr int least_samples = 3;
constexpr int usual_samples = 6;
constexpr std::size_t most_samples = 100;

void time_until_stable(DeviceRunner& runner, Trial& trial, std::optional<double> threshold_us) {
    const TimingPolicy& policy = timing_policy_of(runner.device());
    const auto loses = [&](double time_us, double ratio) {
        return threshold_us && time_us > std::max(*threshold_us * ratio, policy.worth_pruning_us);
    };
    const auto prune = [&](double time_us) {
        trial.status = TrialStatus::pruned;
        trial.reason =
            fmt::format("{:.1f} times slower than the best so far", time_us / *threshold_us);
        trial.timing = summarise({time_us});
    };

    // The run that checks the output is also the warm-up. On a GPU a first run is only a little
    // slower, so one that loses by twice the usual ratio is pruned at once.
    const double cold_us = runner.verify(trial);
    if (trial.status != TrialStatus::ok) {
        return;
    }
    if (runner.device().is_gpu && loses(cold_us - policy.worth_pruning_us, 2 * policy.clear_loss)) {
        return prune(cold_us);
    }
    std::vector<double> times = runner.sample(trial, 1, cold_us);
    const double first_us = times.at(0);
    if (loses(std::min(first_us, cold_us), policy.clear_loss)) {
        return prune(first_us);
    }
    const double affordable = policy.trial_us / first_us;
    const int batch =
        static_cast<int>(std::clamp<double>(affordable, least_samples, usual_samples));
    do {
        const std::vector<double> more =
            runner.sample(trial, batch - (times.size() == 1), first_us);
        times.insert(times.end(), more.begin(), more.end());
        trial.timing = summarise(times);
    } while (relative_error(trial.timing) > policy.wanted_error && times.size() < most_samples &&
             std::reduce(times.begin(), times.end()) < policy.trial_us &&
             !(threshold_us && trial.timing.low_us > *threshold_us * policy.clear_loss));
}

}  // namespace

FirstTiming::Identity FirstTiming::identity(const DeviceInfo& device,
                                            const std::string& binary_hash,
                                            const Trial& trial) const {
    Hasher hasher;
    hasher.add(binary_hash);
    hasher.add(spec_.alternatives.empty() ? "" : to_string(trial.config));
    const auto values = spec_.rules.bind(size_, trial.config, facts_of(device));
    for (std::size_t index = 0; index < spec_.arguments.size(); ++index) {
        if (std::holds_alternative<ValueArgument>(spec_.arguments[index].what)) {
            hasher.add(value_bytes(spec_, index, values));
        } else if (const auto* array = std::get_if<ArrayArgument>(&spec_.arguments[index].what)) {
            // A kernel that ignores a layout's define has one binary for both layouts.
            hasher.add(array->layout ? to_string(trial.config.at(array->layout->soa)) : "")
                .add(std::to_string(element_count(spec_, index, size_, values)));
        }
    }
    return {hasher.hash(), trial.launch};
}

Trial FirstTiming::measure(DeviceRunner& runner, const Config& config,
                           const std::string& binary_hash, std::optional<double> threshold_us) {
    if (method_) {
        return runner.attempt(config, [&](Trial& trial) { method_(runner, trial, threshold_us); });
    }
    std::optional<Identity> key;
    Trial result = runner.attempt(config, [&](Trial& trial) {
        key = identity(runner.device(), binary_hash, trial);
        std::unique_lock lock(mutex_);
        if (const auto twin = outcomes_.find(*key); twin != outcomes_.end()) {
            trial.status = twin->second.status;
            trial.reason = twin->second.reason;
            trial.timing = twin->second.timing;
            trial.contended = twin->second.contended;
            trial.timeout_s = twin->second.timeout_s;
            return;
        }
        lock.unlock();
        time_until_stable(runner, trial, threshold_us);
    });
    if (key) {
        const std::scoped_lock lock(mutex_);
        outcomes_.emplace(*key, Outcome{result.status, result.reason, result.timing,
                                        result.contended, result.timeout_s});
    }
    return result;
}

}  // namespace warpfit
