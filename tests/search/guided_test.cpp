#include <gtest/gtest.h>

#include "landscape.hpp"

namespace warpfit::testing {
namespace {

Prior prior_of(const Space& space, const Landscape& landscape, int points) {
    Prior prior;
    for (const Point& point : make_search(space, {Strategy::random})->ask(points)) {
        prior.times.emplace_back(space.config(point), landscape(point));
    }
    return prior;
}

TEST(GuidedSearch, FindsTheBottomOfABowlAmongAHundredThousandPoints) {
    EXPECT_LT(sweep(*make_search(grid(5, 10), {}), bowl(3), 60).best, 1.06);
}

TEST(GuidedSearch, LearnsWhileManyPointsAreOutstanding) {
    EXPECT_LT(sweep(*make_search(grid(5, 10), {}), bowl(3), 120, 24).best, 1.06);
}

TEST(GuidedSearch, BeatsRandomSearchInASpaceTooLargeToList) {
    const Space space = grid(12, 10, {"alpha0 != alpha11"});
    const Outcome guided = sweep(*make_search(space, {}), bowl(3), 100);
    const Outcome random = sweep(*make_search(space, {Strategy::random}), bowl(3), 1000);
    EXPECT_LT(guided.best, random.best);
    EXPECT_TRUE(std::ranges::all_of(guided.points, [&](auto& at) { return space.contains(at); }));
}

TEST(GuidedSearch, FindsAnOptimumThatBordersOnFailures) {
    const Landscape cliff = [](const Point& point) {
        return point[0] + point[1] + point[2] > 9 ? std::nullopt : bowl(3)(point);
    };
    const Outcome outcome = sweep(*make_search(grid(4, 10), {}), cliff, 100);
    EXPECT_EQ(outcome.best, 1);
    EXPECT_LT(outcome.failures, 60);  // 78% of the space fails.
}

TEST(GuidedSearch, LeavesAPlateauForTheUntriedValueBesideIt) {
    const Space space = grid(5, 10, {"alpha0 != -5 or alpha11 != 0"});
    const Landscape plateau = [](const Point& point) {
        return point[0] == 5 ? 1.0 : point[0] == 4 ? 2.0 : 4.0;
    };
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        const auto search = make_search(space, {.seed = seed});
        for (const Point& point : make_search(space, {Strategy::random, seed})->ask(100)) {
            if (point[0] != 5) {
                search->tell(point, plateau(point));
            }
        }
        EXPECT_EQ(sweep(*search, plateau, 1).best, 1) << seed;
    }
}

TEST(GuidedSearch, ResumesFromThousandsOfResultsThatItNeverAskedFor) {
    const Space space = grid(6, 10);
    const auto search = make_search(space, {});
    for (const Point& point : make_search(space, {Strategy::random})->ask(5000)) {
        search->tell(point, bowl(3)(point));
    }
    EXPECT_EQ(sweep(*search, bowl(3), 25).best, 1);
}

TEST(GuidedSearch, StartsAtThePriorsBestEvenIfItsTunablesDiffer) {
    const Config old = {{"alpha0", -3.0}, {"alpha11", -50}, {"removed", "yes"}};
    const Config slow = {{"alpha0", 0}, {"alpha11", 0}};
    const Prior prior{{{slow, 9.0}, {old, 2.0}, {{{"alpha0", -1}}, std::nullopt}}};
    const Point first = make_search(grid(3, 10), {.priors = {prior}})->ask(1).at(0);
    EXPECT_EQ(first[0], 3);
    EXPECT_EQ(first[1], 9);
}

TEST(GuidedSearch, GainsFromAPartialPriorAndRecoversFromAMisleadingOne) {
    const Space space = grid(5, 10);
    const auto best = [&](std::vector<Prior> priors, std::size_t budget) {
        return sweep(*make_search(space, {.priors = std::move(priors)}), bowl(3), budget).best;
    };
    EXPECT_LT(best({prior_of(space, bowl(3), 300)}, 8), best({}, 8));
    EXPECT_LT(best({prior_of(space, bowl(9), 300)}, 80), 1.06);
}

/// A block of 32 to 1,024 threads, 1 to 32 elements for each, and a define that unrolls.
Space tiled_space() {
    const auto doubling = [](std::int64_t first) {
        return std::vector<Scalar>{first, 2 * first, 4 * first, 8 * first, 16 * first, 32 * first};
    };
    std::vector<Point> points;
    points.reserve(216);
    for (std::uint32_t index = 0; index < 216; ++index) {
        points.push_back({index / 36, index / 6 % 6, index % 6});
    }
    return {{{"threads", doubling(32)}, {"TILE", doubling(1), true}, {"UNROLL", doubling(1), true}},
            points};
}

Outliner tiling(double elements_per_multiprocessor) {
    return [=](const Point& point) {
        const double threads = 32 << point[0];
        return LaunchOutline{threads, elements_per_multiprocessor / threads / (1 << point[1])};
    };
}

TEST(GuidedSearch, OpensWithMuchWorkForEachThreadButKeepsTheDeviceFull) {
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
        const auto first = [&](double elements) {
            return make_search(tiled_space(), {.seed = seed, .outline = tiling(elements)})
                ->ask(1)[0];
        };
        const Point large = first(1 << 20);
        EXPECT_TRUE(large[0] == 2 || large[0] == 3);
        EXPECT_EQ(large[1], 5);
        EXPECT_EQ(large[2], 5);
        EXPECT_GE(tiling(512)(first(512)).value().blocks_per_multiprocessor, 1);
    }
}

TEST(GuidedSearch, RecoversFromRulesOfThumbThatMisleadAndPrefersPriors) {
    const Outliner outline = tiling(1 << 20);
    EXPECT_EQ(sweep(*make_search(tiled_space(), {.outline = outline}), bowl(0), 30).best, 1);
    const Prior prior{{{{{"threads", 32}, {"TILE", 1}, {"UNROLL", 1}}, 1.0}}};
    EXPECT_EQ(make_search(tiled_space(), {.priors = {prior}, .outline = outline})->ask(1)[0],
              (Point{0, 0, 0}));
}

TEST(GuidedSearch, IgnoresPriorsThatSayNothing) {
    const std::vector<Prior> priors = {
        {}, {{{{{"other", 1}}, 1.0}}}, {{{{{"alpha0", 0}}, std::nullopt}}}};
    EXPECT_EQ(sweep(*make_search(grid(3, 10), {.priors = priors}), bowl(3), 12).points,
              sweep(*make_search(grid(3, 10), {}), bowl(3), 12).points);
}

}  // namespace
}  // namespace warpfit::testing
