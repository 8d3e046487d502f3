#pragma once

#include <cstddef>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "search/search.hpp"
#include "search/untried.hpp"

namespace warpfit {

/// What experience of GPUs says of a config that has not even been compiled. The figures are in
/// standard deviations of the model's scores, and all 0 without an outliner.
class RulesOfThumb {
public:
    RulesOfThumb(Untried& untried, Outliner outline, std::mt19937_64& random);

    bool apply() const { return static_cast<bool>(outline_); }
    /// What a launch is likely to lose by blocks of other than 128 to 256 threads, or by too few
    /// of them for every multiprocessor. This holds for most kernels.
    float misfit(const Point& point) const;
    /// How much work each thread has, and how high the defines are that leave the launch as it is,
    /// since they tend to widen, unroll or switch on an optimisation. Only some kernels gain by it.
    float boldness(const Point& point) const;

private:
    std::optional<LaunchOutline> outline_of(const Point& point) const;

    Outliner outline_;
    /// The axis of each such define, and the rank of each of its values.
    std::vector<std::pair<std::size_t, std::vector<float>>> other_defines_;
};

}  // namespace warpfit
