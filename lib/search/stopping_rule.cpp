#include "search/stopping_rule.hpp"

#include <algorithm>

namespace warpfit {
namespace {

constexpr std::size_t small_space = 256;
constexpr std::size_t least_patience = 120;
constexpr std::size_t patience_per_tunable = 15;
/// The trials after which a search gives up if every config has failed.
constexpr std::size_t patience_without_success = 1000;
constexpr double gain = 0.99;

}  // namespace

StoppingRule::StoppingRule(const Untried& untried)
    : small_(untried.listed() && *untried.listed() <= small_space) {
    const std::size_t varying = std::ranges::count_if(
        untried.space().tunables(), [](const Tunable& each) { return each.values.size() > 1; });
    patience_ = std::max(least_patience, patience_per_tunable * varying);
}

void StoppingRule::record(std::optional<double> time) {
    ++trials_;
    if (time && (!time_at_last_gain_ || *time < gain * *time_at_last_gain_)) {
        time_at_last_gain_ = time;
        trials_at_last_gain_ = trials_;
    }
}

bool StoppingRule::converged() const {
    return !small_ &&
           trials_without_gain() >= (time_at_last_gain_ ? patience_ : patience_without_success);
}

}  // namespace warpfit
