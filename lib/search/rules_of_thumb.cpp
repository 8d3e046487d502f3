#include "search/rules_of_thumb.hpp"

#include <algorithm>
#include <cmath>

#include "search/features.hpp"

namespace warpfit {
namespace {

/// A define counts as leaving the launch alone if it does so at this many points.
constexpr std::size_t probed_points = 32;
/// With fewer threads than this on each multiprocessor, more work for each is no longer bold.
constexpr double enough_threads = 512;

// These three are for each factor of two by which a launch misses a rule.
constexpr float per_odd_block = 0.4F;
constexpr float per_missing_block = 1;
constexpr float per_surplus_thread = 0.3F;
/// From a define's lowest value to its highest.
constexpr float per_high_define = 0.3F;

/// By how many factors of two `value` is above `limit`.
float doublings_above(double value, double limit) {
    return value > limit ? static_cast<float>(std::log2(value / limit)) : 0;
}

}  // namespace

RulesOfThumb::RulesOfThumb(Untried& untried, Outliner outline, std::mt19937_64& random)
    : outline_(std::move(outline)) {
    if (!apply()) {
        return;
    }
    const std::vector<Point> probes = untried.draw(probed_points, random);
    const std::vector<Tunable>& tunables = untried.space().tunables();
    for (std::size_t axis = 0; axis < tunables.size(); ++axis) {
        const std::vector<double> numbers = numbers_of(tunables[axis]);
        const auto moves_launch = [&](const Point& point) {
            Point other = point;
            other[axis] = (other[axis] + 1) % numbers.size();
            return outline_(other) != outline_(point);
        };
        if (tunables[axis].is_define && numbers.size() > 1 &&
            std::ranges::none_of(probes, moves_launch)) {
            other_defines_.emplace_back(axis, ranks_of(numbers));
        }
    }
}

std::optional<LaunchOutline> RulesOfThumb::outline_of(const Point& point) const {
    return apply() ? outline_(point) : std::nullopt;
}

float RulesOfThumb::misfit(const Point& point) const {
    const auto launch = outline_of(point);
    if (!launch) {
        return 0;
    }
    const auto [threads, blocks] = *launch;
    return per_odd_block * (doublings_above(threads, 256) + doublings_above(128, threads)) +
           per_missing_block * doublings_above(1, blocks);
}

float RulesOfThumb::boldness(const Point& point) const {
    float boldness = 0;
    for (const auto& [axis, ranks] : other_defines_) {
        boldness += per_high_define * ranks[point[axis]];
    }
    if (const auto launch = outline_of(point)) {
        const double threads = launch->block_threads * launch->blocks_per_multiprocessor;
        boldness -= per_surplus_thread * doublings_above(threads, enough_threads);
    }
    return boldness;
}

}  // namespace warpfit
