#include <gtest/gtest.h>

#include "landscape.hpp"
#include "search/describer.hpp"
#include "search/feasibility.hpp"
#include "search/gaussian_process.hpp"

namespace warpfit::testing {
namespace {

FeatureRows line(std::initializer_list<float> positions) {
    FeatureRows rows;
    for (const float& position : positions) {
        rows.add({&position, 1});
    }
    return rows;
}

/// Observes the first candidates, one for each target, and adds one at 0.3 only then.
std::vector<float> means_after(const FeatureRows& rows, std::vector<std::optional<float>> targets) {
    GaussianProcess process(std::vector<FeatureBelief>{{.relevance = 4}});
    process.restart({}, {}, 8, 8);
    process.add_candidates(rows);
    for (std::size_t row = 0; row < targets.size(); ++row) {
        process.observe(row);
        EXPECT_LT(process.variances()[row], 0.02);
    }
    process.set_targets(targets);
    process.add_candidates(line({0.3F}));
    return {process.means().begin(), process.means().end()};
}

TEST(GaussianProcess, PassesThroughItsTargetsAndTreatsLateCandidatesAlike) {
    const auto means = means_after(line({0, 1, 0.3F}), {1.0F, -1.0F});
    EXPECT_NEAR(means[0], 1, 0.02);
    EXPECT_NEAR(means[1], -1, 0.02);
    EXPECT_GT(means[2], 0.1);
    EXPECT_NEAR(means[3], means[2], 1e-4);
}

TEST(GaussianProcess, AnOutstandingPointLeavesTheMeansAlone) {
    EXPECT_NEAR(means_after(line({0.4F, 0, 1}), {std::nullopt, 1.0F, -1.0F}).back(),
                means_after(line({0, 1}), {1.0F, -1.0F}).back(), 1e-4);
}

TEST(Feasibility, FindsTheBorderBetweenSuccessAndFailure) {
    Feasibility feasibility;
    feasibility.fit(line({0, 0.1F, 0.3F, 0.7F, 0.8F, 1}), {true, true, true, false, false, false});
    EXPECT_GT(feasibility.chance(line({0.2F})[0]), 0.8);
    EXPECT_LT(feasibility.chance(line({0.9F})[0]), 0.2);
}

TEST(Encoding, SidesOfOneBlockGetAFeatureForTheirProduct) {
    const Encoding encoding({{"bx", {8, 16, 32}}, {"by", {1, 2, 4}}, {"T", {"a", "b"}}});
    EXPECT_FLOAT_EQ(encoding.features({0, 2, 0}).back(), encoding.features({2, 0, 1}).back());
    EXPECT_LT(encoding.features({0, 2, 0}).back(), encoding.features({2, 1, 0}).back());
}

TEST(Describer, EstimatesOccupancyAndSpillsOfPointsThatWereNeverCompiled) {
    Untried untried(grid(2, 10));
    std::mt19937_64 random(1);
    Describer describer(untried, {}, random);
    const Attempt light{{1, 5}, true, 1.0, CompiledFacts{1, 0}};
    const Attempt heavy{{8, 5}, true, 2.0, CompiledFacts{0.25, 4096}};
    describer.learn_facts(std::vector{&light, &heavy}, random);
    const auto facts = [&](const Point& point) {
        const std::vector<float> features = describer.describe(point).features;
        return std::vector(features.end() - 2, features.end());
    };
    EXPECT_EQ(facts({0, 0}), (std::vector{1.0F, 0.0F}));
    EXPECT_EQ(facts({9, 9}), (std::vector{0.25F, 1.0F}));
}

}  // namespace
}  // namespace warpfit::testing
