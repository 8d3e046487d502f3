#include "search/feasibility.hpp"

#include <algorithm>
#include <cmath>

namespace warpfit {
namespace {

constexpr float weight_variance = 25;
constexpr int rounds = 8;
/// A floor on p * (1 - p), without which Newton's steps overshoot where p is near 0 or 1.
constexpr float least_curvature = 0.03F;

float input(std::span<const float> features, std::size_t weight) {
    return weight < features.size() ? std::min(1.0F, features[weight]) - 0.5F : 1;
}

float logistic(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace

void Feasibility::fit(const FeatureRows& rows, const std::vector<bool>& worked) {
    if (std::ranges::count(worked, false) == 0) {
        return;
    }
    weights_.resize(rows.width + 1);
    std::vector<float> odds(rows.rows);
    for (std::size_t row = 0; row < rows.rows; ++row) {
        odds[row] = log_odds(rows[row]);
    }
    for (std::size_t turn = 0; turn < rounds * weights_.size(); ++turn) {
        const std::size_t weight = turn % weights_.size();
        float slope = -weights_[weight] / weight_variance;
        float curvature = 1 / weight_variance;
        for (std::size_t row = 0; row < rows.rows; ++row) {
            const float x = input(rows[row], weight);
            const float chance = logistic(odds[row]);
            slope += (worked[row] - chance) * x;
            curvature += std::max(chance * (1 - chance), least_curvature) * x * x;
        }
        weights_[weight] += slope / curvature;
        for (std::size_t row = 0; row < rows.rows; ++row) {
            odds[row] += slope / curvature * input(rows[row], weight);
        }
    }
}

float Feasibility::log_odds(std::span<const float> features) const {
    float sum = 0;
    for (std::size_t weight = 0; weight < weights_.size(); ++weight) {
        sum += weights_[weight] * input(features, weight);
    }
    return sum;
}

float Feasibility::chance(std::span<const float> features) const {
    return weights_.empty() ? 1 : logistic(log_odds(features));
}

}  // namespace warpfit
