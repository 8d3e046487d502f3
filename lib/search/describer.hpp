#pragma once

#include <optional>
#include <random>
#include <span>
#include <vector>

#include "search/attempt.hpp"
#include "search/features.hpp"
#include "search/forest.hpp"
#include "search/rules_of_thumb.hpp"
#include "search/warm_start.hpp"

namespace warpfit {

/// All that is known of a point before it is tried.
struct Description {
    /// The point's encoding, its speed in each prior, then its likely occupancy and spills.
    std::vector<float> features;
    /// The model's prior mean: the score that it predicts here before any result is known.
    float hunch = 0;
};

/// Turns points into the inputs of the model that guides the search.
class Describer {
public:
    Describer(Untried& untried, const SearchOptions& options, std::mt19937_64& random);

    const Encoding& encoding() const { return encoding_; }
    const WarmStart& warm_start() const { return warm_start_; }
    const RulesOfThumb& rules() const { return rules_; }
    /// One for each feature.
    std::vector<FeatureBelief> beliefs() const;
    Description describe(const Point& point) const;
    /// Fits the estimates of occupancy and spills to the compiled attempts. Earlier descriptions
    /// are then out of date.
    void learn_facts(std::span<const Attempt* const> attempts, std::mt19937_64& random);

private:
    Encoding encoding_;
    WarmStart warm_start_;
    RulesOfThumb rules_;  ///< They apply only for want of priors.
    std::optional<Forest> occupancy_;
    std::optional<Forest> spills_;
};

}  // namespace warpfit
