#include "tune/confirming/finals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "measure/statistics.hpp"
#include "tune/running/timing_policy.hpp"

namespace warpfit {
namespace {

constexpr std::size_t least_leaders = 3;
constexpr std::size_t most_leaders = 8;
/// Six samples are the fewest that give a 95% interval.
constexpr int least_rounds = 7;
constexpr int most_rounds = 41;
/// A config that runs this long needs no warm-up.
constexpr double long_run_us = 20e3;

struct Finalist {
    Trial trial;
    std::vector<double> rounds_us;
};

class Finals {
public:
    Finals(const SweepContext& context, SizeSweep& at_size, double deadline_s)
        : context_(context),
          runner_(context.first_runner()),
          policy_(timing_policy_of(runner_.device())),
          at_size_(at_size),
          deadline_s_(deadline_s),
          random_(context.request.seed.value_or(std::random_device()())) {}

    std::optional<Config> hold(const std::vector<Config>& guests) {
        runner_.prepare(at_size_.problem);
        for (const auto& config : {std::optional(context_.spec.default_config), at_size_.incumbent,
                                   at_size_.occupancy_pick}) {
            if (config) {
                admit(*config);
            }
        }
        std::ranges::for_each(guests, [&](const Config& config) { admit(config); });
        std::ranges::for_each(context_.request.finalists, [&](const Config& each) { admit(each); });
        admit_best_of_each_alternative();
        admit_leaders(std::nullopt);
        run_rounds();
        // The device's speed drifts, so a config that missed the finals may have an earlier time
        // below the winner's new one. Such configs get a second set of rounds.
        const bool fell_through = finalists_.empty();
        if ((fell_through || !out_of_time()) &&
            admit_leaders(fell_through ? std::nullopt : std::optional(fastest().timing.low_us))) {
            run_rounds();
        }
        return decide();
    }

private:
    bool out_of_time() const { return context_.clock.seconds() > deadline_s_; }

    bool is_finalist(const Config& config) const {
        return std::ranges::any_of(
            finalists_, [&](const Finalist& each) { return each.trial.config == config; });
    }

    /// Takes over what an attempt found, and returns whether the config stays in the finals.
    bool survives(Trial& trial, Trial attempted) {
        // Only a config that proves unsafe to serve loses its good trial. The other failures come
        // from this sweep's timeout, compiler or driver, and leave the earlier result true.
        if (attempted.status != TrialStatus::ok && attempted.status != TrialStatus::wrong_output &&
            attempted.status != TrialStatus::crashed) {
            withdrawn_.insert(trial.config);
            context_.note(
                fmt::format("{} keeps its earlier result at {}, but could not be timed again: {}",
                            to_string(trial.config), describe_size(at_size_.key.size),
                            to_string(attempted.status)));
            return false;
        }
        attempted.contended = attempted.contended || (trial.finalist && trial.contended);
        attempted.compile_ms = trial.compile_ms;
        attempted.elapsed_s = trial.elapsed_s;
        if (attempted.binary_hash == trial.binary_hash) {
            attempted.awkward = trial.awkward;
            attempted.probes_us = trial.probes_us;
        }
        attempted.finalist = attempted.status == TrialStatus::ok;
        attempted.timing = attempted.finalist ? trial.timing : Timing{};
        trial = std::move(attempted);
        if (!trial.finalist) {
            context_.storage.record(context_.device(), at_size_.key, trial);
            at_size_.trial_set.put(trial);
        }
        return trial.finalist;
    }

    bool admit(const Config& config) {
        const Trial* known = at_size_.trial_set.find(config);
        if (known == nullptr || !known->timed() || is_finalist(config) ||
            withdrawn_.contains(config)) {
            return false;
        }
        Trial trial = *known;
        trial.finalist = false;
        if (!survives(trial, runner_.check(config))) {
            return false;
        }
        finalists_.push_back({std::move(trial)});
        return true;
    }

    void admit_best_of_each_alternative() {
        std::set<const Alternative*> seen = {nullptr};
        for (const Trial& trial : at_size_.trial_set.ranking()) {
            if (seen.insert(alternative_of(context_.spec, trial.config)).second) {
                admit(trial.config);
            }
        }
    }

    /// Admits the fastest configs: with `bar_us`, those faster than it, and else those near the
    /// best. Returns whether any came in.
    bool admit_leaders(std::optional<double> bar_us) {
        std::size_t leaders = 0;
        bool admitted = false;
        double best_us = 0;
        for (const Trial& trial : at_size_.trial_set.ranking()) {
            const double time_us = trial.timing.time_us;
            if (leaders == most_leaders ||
                (bar_us
                     ? time_us >= *bar_us
                     : leaders >= least_leaders && time_us > best_us * policy_.finalist_within)) {
                break;
            }
            const bool was_in = is_finalist(trial.config);
            const bool came_in = admit(trial.config);
            admitted = admitted || came_in;
            best_us = leaders == 0 ? time_us : best_us;
            leaders += came_in || (was_in && !bar_us) ? 1 : 0;
        }
        return admitted;
    }

    /// Times a few runs of one finalist. Consecutive runs are not independent, so only their median
    /// counts as a sample.
    bool take_turn(Finalist& finalist) {
        const double each_us = finalist.trial.timing.time_us;
        const int warm_ups = each_us < long_run_us ? 1 : 0;
        const int runs = static_cast<int>(std::clamp(policy_.trial_us / 20 / each_us, 1.0, 9.0));
        std::vector<double> times;
        const Trial attempted = runner_.attempt(finalist.trial.config, [&](Trial& trial) {
            times = runner_.sample(trial, warm_ups + runs, each_us);
        });
        if (!survives(finalist.trial, attempted)) {
            return false;
        }
        finalist.rounds_us.push_back(summarise({times.begin() + warm_ups, times.end()}).time_us);
        finalist.trial.timing = summarise(finalist.rounds_us);
        return true;
    }

    void run_rounds() {
        for (Finalist& finalist : finalists_) {
            finalist.rounds_us.clear();
        }
        const Stopwatch clock;
        for (int round = 0; round < most_rounds && !finalists_.empty(); ++round) {
            if (round >= least_rounds &&
                (clock.seconds() > policy_.finals_s || out_of_time() || settled())) {
                break;
            }
            context_.report({.phase = SweepPhase::confirming,
                             .size = at_size_.key.size,
                             .tried = std::ssize(at_size_.trial_set.trials()),
                             .planned = std::ssize(at_size_.trial_set.trials()),
                             .best = fastest()});
            std::ranges::shuffle(finalists_, random_);
            for (auto finalist = finalists_.begin(); finalist != finalists_.end();) {
                finalist = take_turn(*finalist) ? finalist + 1 : finalists_.erase(finalist);
            }
        }
    }

    /// Whether each finalist has clearly lost, or is known well enough to call it a tie.
    bool settled() const {
        const Trial& best = fastest();
        const auto precise = [&](const Trial& trial) {
            return relative_error(trial.timing) < policy_.tie_margin / 2;
        };
        return std::ranges::all_of(finalists_, [&](const Finalist& each) {
            const double margin = each.trial.config == at_size_.incumbent
                                      ? policy_.replacement_margin
                                      : policy_.tie_margin;
            return &each.trial == &best || (precise(best) && precise(each.trial)) ||
                   clearly_faster(best.timing, each.trial.timing, margin);
        });
    }

    const Trial& fastest() const {
        return std::ranges::min_element(
                   finalists_, {}, [](const Finalist& each) { return each.trial.timing.time_us; })
            ->trial;
    }

    std::optional<Config> decide() {
        if (finalists_.empty()) {
            return std::nullopt;
        }
        Trial winner = fastest();
        for (const auto& [trial, rounds_us] : finalists_) {
            if (trial.config == at_size_.incumbent &&
                !clearly_faster(fastest().timing, trial.timing, policy_.replacement_margin)) {
                winner = trial;
            }
        }
        TrialSet& trial_set = at_size_.trial_set;
        for (Trial earlier : std::vector(trial_set.trials())) {
            if (std::exchange(earlier.finalist, false)) {
                earlier.tied = false;
                trial_set.put(std::move(earlier));
            }
        }
        for (auto& [trial, rounds_us] : finalists_) {
            trial.tied = trial.config != winner.config &&
                         !clearly_faster(winner.timing, trial.timing, policy_.tie_margin);
            trial_set.put(trial);
        }
        return winner.config;
    }

    const SweepContext& context_;
    DeviceRunner& runner_;
    const TimingPolicy& policy_;
    SizeSweep& at_size_;
    double deadline_s_;
    std::mt19937_64 random_;
    std::vector<Finalist> finalists_;
    std::set<Config> withdrawn_;
};

}  // namespace

std::optional<Config> hold_finals(const SweepContext& context, SizeSweep& at_size,
                                  const std::vector<Config>& guests, double deadline_s) {
    return Finals(context, at_size, deadline_s).hold(guests);
}

}  // namespace warpfit
