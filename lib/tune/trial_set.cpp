#include "tune/trial_set.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace warpfit {

TrialSet::TrialSet(Space space, Config baseline, const std::vector<Trial>& stored)
    : space_(std::move(space)), baseline_(std::move(baseline)) {
    for (const Trial& trial : stored) {
        if (allows(trial.config)) {
            put(trial);
        }
    }
}

const Trial* TrialSet::find(const Config& config) const {
    const auto place = places_.find(config);
    return place == places_.end() ? nullptr : &trials_[place->second];
}

bool TrialSet::allows(const Config& config) const {
    const auto point = space_.find(config);
    return config == baseline_ || (point && space_.contains(*point));
}

void TrialSet::put(Trial trial) {
    const std::size_t place = places_.try_emplace(trial.config, trials_.size()).first->second;
    trials_.resize(std::max(trials_.size(), place + 1));
    trials_[place] = std::move(trial);
    if (fastest_ != place) {
        consider_for_fastest(place);
        return;
    }
    fastest_.reset();
    for (std::size_t other = 0; other < trials_.size(); ++other) {
        consider_for_fastest(other);
    }
}

void TrialSet::consider_for_fastest(std::size_t place) {
    const Trial& trial = trials_[place];
    if (trial.status == TrialStatus::ok &&
        (!fastest_ || trial.timing.time_us < fastest()->timing.time_us)) {
        fastest_ = place;
    }
}

void TrialSet::reorder(const std::vector<Config>& order) {
    const std::vector<Trial> trials = std::exchange(trials_, {});
    const auto places = std::exchange(places_, {});
    fastest_.reset();
    const std::set<Config> ordered(order.begin(), order.end());
    for (const Trial& trial : trials) {
        if (!ordered.contains(trial.config)) {
            put(trial);
        }
    }
    for (const Config& config : order) {
        if (const auto place = places.find(config); place != places.end()) {
            put(trials[place->second]);
        }
    }
}

std::vector<Trial> TrialSet::ranking() const {
    std::vector<Trial> ranking;
    std::ranges::copy_if(trials_, std::back_inserter(ranking),
                         [](const Trial& trial) { return trial.status == TrialStatus::ok; });
    std::ranges::stable_sort(ranking, {}, [](const Trial& trial) { return trial.timing.time_us; });
    return ranking;
}

}  // namespace warpfit
