#include "loops/shape_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace warpfit::loops {
namespace {

struct Heat {
    std::size_t racers;
    int laps;
};
constexpr std::array<Heat, 3> heats = {{{8, 1}, {4, 2}, {2, 3}}};

constexpr int exploring_trials = [] {
    int trials = ShapeSearch::max_trials;
    for (const Heat& heat : heats) {
        trials -= static_cast<int>(heat.racers) * heat.laps;
    }
    return trials;
}();

/// A shape that is slower than the fastest by this factor is dropped: noise cannot explain it.
constexpr double hopeless_ratio = 1.2;
/// Only shapes near a timed one are tried, since a distant one may be a hundred times slower.
constexpr float longest_step = 1.7F;

}  // namespace

/// Other work on the device only ever adds time, so the low end of the samples is the truest.
double ShapeSearch::Candidate::cost() const { return costs[(costs.size() - 1) / 3]; }

ShapeSearch::ShapeSearch(const LoopProblem& problem) {
    for (const LoopShape& shape : candidate_shapes(problem)) {
        candidates_.push_back({shape, position_of(shape, problem)});
    }
    plan_first(0);
    for (const Position& start : starting_positions(problem)) {
        const auto nearest = std::ranges::min_element(candidates_, {}, [&](const Candidate& other) {
            return distance(start, other.position);
        });
        plan_first(nearest - candidates_.begin());
    }
    std::ranges::reverse(planned_);
}

void ShapeSearch::plan_first(std::size_t candidate) {
    if (!std::exchange(candidates_[candidate].asked, true)) {
        planned_.push_back(candidate);
    }
}

void ShapeSearch::resume(const LoopShape& shape, int trials, const LoopProblem& problem) {
    best_ = std::ranges::find(candidates_, shape, &Candidate::shape) - candidates_.begin();
    if (best_ == candidates_.size()) {
        candidates_.push_back({shape, position_of(shape, problem)});
    }
    // The starting shapes that the earlier run got through have lost to this one already.
    planned_.resize(planned_.size() - std::min<std::size_t>(planned_.size(), trials));
    std::erase_if(planned_, [&](std::size_t planned) { return planned == 0 || planned == best_; });
    planned_.push_back(0);
    if (best_ != 0) {
        planned_.push_back(best_);
    }
    candidates_[best_].asked = true;
    trials_ = std::min(trials, exploring_trials - 2);
}

std::optional<std::size_t> ShapeSearch::ask() {
    if (settled_ || in_flight_ >= max_in_flight) {
        return std::nullopt;
    }
    if (heat_ == 0 && !may_explore()) {
        planned_.clear();
    } else if (heat_ == 0 && planned_.empty()) {
        if (const auto next = most_promising()) {
            plan_first(*next);
        }
    }
    if (planned_.empty() && in_flight_ == 0) {
        advance_race();
    }
    if (planned_.empty()) {
        return std::nullopt;
    }
    const std::size_t candidate = planned_.back();
    planned_.pop_back();
    ++trials_;
    ++in_flight_;
    return candidate;
}

void ShapeSearch::tell(std::size_t candidate, std::optional<double> cost) {
    --in_flight_;
    if (!cost) {
        return;
    }
    Candidate& timed = candidates_[candidate];
    timed.costs.insert(std::ranges::upper_bound(timed.costs, *cost), *cost);
    if (timed.costs.size() == 1) {
        timed_.push_back(candidate);
        inform_neighbours(timed);
        best_ = leaders(timed_, 1).front();
    }
}

LoopProgress ShapeSearch::progress() const {
    const bool known = !candidates_[0].costs.empty() && !candidates_[best_].costs.empty();
    return {best(), trials_, settled_,
            known ? candidates_[0].cost() / candidates_[best_].cost() : 1};
}

bool ShapeSearch::may_explore() const {
    return trials_ < exploring_trials && lost_launches() < max_lost_launches;
}

double ShapeSearch::lost_launches() const {
    if (candidates_[0].costs.empty()) {
        return 0;
    }
    double lost = 0;
    for (const std::size_t candidate : timed_) {
        lost += candidates_[candidate].cost() / candidates_[0].cost() - 1;
    }
    return lost;
}

void ShapeSearch::inform_neighbours(const Candidate& timed) {
    const double log_cost = std::log(timed.cost());
    for (Candidate& other : candidates_) {
        const float apart = distance(timed.position, other.position);
        const double weight = std::exp(-2.5F * apart);
        other.weights += weight;
        other.weighted_log_costs += weight * log_cost;
        other.nearest = std::min(other.nearest, apart);
    }
}

std::optional<std::size_t> ShapeSearch::most_promising() const {
    std::optional<std::size_t> chosen;
    double lowest = std::numeric_limits<double>::infinity();
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
        const Candidate& candidate = candidates_[index];
        if (!candidate.asked && candidate.nearest <= longest_step) {
            const double expected = candidate.weighted_log_costs / candidate.weights;
            if (expected < lowest) {
                lowest = expected;
                chosen = index;
            }
        }
    }
    return chosen;
}

/// The fastest `count` shapes, best first, leaving out those that are far slower than the best.
std::vector<std::size_t> ShapeSearch::leaders(std::vector<std::size_t> among,
                                              std::size_t count) const {
    const auto cost = [&](std::size_t candidate) { return candidates_[candidate].cost(); };
    std::ranges::stable_sort(among, {}, cost);
    while (among.size() > count ||
           (!among.empty() && cost(among.back()) > hopeless_ratio * cost(among.front()))) {
        among.pop_back();
    }
    return among;
}

void ShapeSearch::advance_race() {
    const bool last = heat_ == heats.size();
    racers_ = leaders(heat_ == 0 ? timed_ : racers_, last ? 1 : heats[heat_].racers);
    if (!racers_.empty()) {
        best_ = racers_.front();
    }
    if (racers_.size() <= 1) {
        settled_ = true;
        return;
    }
    // The leaders are timed in turns, so that a drift of the GPU's clock affects all alike.
    for (int lap = 0; lap < heats[heat_].laps; ++lap) {
        planned_.insert(planned_.end(), racers_.begin(), racers_.end());
    }
    ++heat_;
}

}  // namespace warpfit::loops
