#include "search/describer.hpp"

#include <algorithm>
#include <cmath>

namespace warpfit {
namespace {

/// The features' relevances are scaled to this sum, so that the distance between opposite corners
/// of the space does not grow with the number of tunables.
constexpr float total_relevance = 8;
constexpr FeatureBelief all_priors{.relevance = 5, .slope_variance = 5};
constexpr FeatureBelief occupancy_belief{.relevance = 0.4F};
constexpr FeatureBelief spill_belief{.relevance = 0.4F, .slope_variance = 0.5F};

// Terms of the prior mean, in standard deviations of the scores. They are small enough for a few
// results to outweigh them.
constexpr float hunch_per_oddness = -0.7F;
constexpr float hunch_per_prior_speed = 1.5F;
constexpr float ordinary_speed = 0.7F;

}  // namespace

Describer::Describer(Untried& untried, const SearchOptions& options, std::mt19937_64& random)
    : encoding_(untried.space().tunables()),
      warm_start_(untried, encoding_, options.priors, random),
      rules_(untried, warm_start_.priors() == 0 ? options.outline : nullptr, random) {}

std::vector<FeatureBelief> Describer::beliefs() const {
    std::vector<FeatureBelief> beliefs = encoding_.beliefs();
    const std::size_t priors = warm_start_.priors();
    for (std::size_t prior = 0; prior < priors; ++prior) {
        beliefs.push_back({all_priors.relevance / priors, all_priors.slope_variance / priors});
    }
    float sum = 0;
    for (const FeatureBelief& belief : beliefs) {
        sum += belief.relevance;
    }
    for (FeatureBelief& belief : beliefs) {
        belief.relevance *= total_relevance / sum;
    }
    beliefs.insert(beliefs.end(), {occupancy_belief, spill_belief});
    return beliefs;
}

Description Describer::describe(const Point& point) const {
    Description description{encoding_.features(point),
                            hunch_per_oddness * encoding_.oddness(point) - rules_.misfit(point)};
    std::vector<float>& features = description.features;
    warm_start_.add_speeds(point, features);
    for (const float speed : std::span(features).last(warm_start_.priors())) {
        description.hunch +=
            hunch_per_prior_speed * (speed - ordinary_speed) / warm_start_.priors();
    }
    features.push_back(occupancy_ ? occupancy_->estimate(features) : 0.5F);
    features.push_back(spills_ ? spills_->estimate(features) : 0.5F);
    return description;
}

void Describer::learn_facts(std::span<const Attempt* const> attempts, std::mt19937_64& random) {
    constexpr double heavy_spill_bytes = 1024;
    FeatureRows rows;
    std::vector<float> occupancies;
    std::vector<float> spills;
    for (const Attempt* attempt : attempts) {
        if (const auto& facts = attempt->facts) {
            rows.add(encoding_.features(attempt->point));
            occupancies.push_back(std::clamp(facts->occupancy, 0.0, 1.0));
            spills.push_back(
                std::log1p(std::clamp<double>(facts->spill_bytes, 0, heavy_spill_bytes)) /
                std::log1p(heavy_spill_bytes));
        }
    }
    if (rows.rows > 0) {
        occupancy_.emplace(rows, occupancies, random);
        spills_.emplace(rows, spills, random);
    }
}

}  // namespace warpfit
