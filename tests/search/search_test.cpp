#include "search/search.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/error.hpp"
#include "landscape.hpp"

namespace warpfit::testing {
namespace {

class EveryStrategy : public ::testing::TestWithParam<const char*> {
protected:
    static std::unique_ptr<Search> search_of(const Space& space, std::uint64_t seed = 1) {
        const Prior prior{{{{{"alpha0", 0}}, 1.0}}};
        return make_search(space, {parse_strategy(GetParam()), seed, {prior}});
    }
};

INSTANTIATE_TEST_SUITE_P(Search, EveryStrategy,
                         ::testing::Values("guided", "random", "Exhaustive"));

TEST_P(EveryStrategy, GivesEachPointOnceWhateverIsAskedAndToldInWhateverOrder) {
    const Space space = grid(3, 7, {"alpha0 != alpha11"});
    const std::vector<Point> all = *space.list(1000);
    const auto search = search_of(space);
    std::mt19937_64 random(7);
    std::set<Point> seen;
    std::vector<Point> outstanding;
    while (seen.size() < all.size()) {
        const std::size_t count = random() % 5;
        const std::vector<Point> asked = search->ask(count);
        ASSERT_EQ(asked.size(), std::min(count, all.size() - seen.size()));
        for (const Point& point : asked) {
            ASSERT_TRUE(space.contains(point) && seen.insert(point).second);
            outstanding.push_back(point);
        }
        if (const Point& unasked = all[random() % all.size()]; seen.insert(unasked).second) {
            search->tell(unasked, random() % 2 == 0 ? 0 : std::nan(""));
        }
        std::ranges::shuffle(outstanding, random);
        for (; !outstanding.empty() && random() % 3 != 0; outstanding.pop_back()) {
            const auto time = random() % 4 == 0 ? std::nullopt : bowl(2)(outstanding.back());
            search->tell(outstanding.back(), time, CompiledFacts{0.5, 8});
        }
    }
    EXPECT_TRUE(search->ask(1).empty());
}

TEST_P(EveryStrategy, FinishesASmallSpaceWithoutConverging) {
    const auto search = search_of(grid(2, 16));
    EXPECT_EQ(sweep(*search, [](const Point&) { return 1; }, 1000, 16).points.size(), 256);
    EXPECT_FALSE(search->converged());
}

TEST_P(EveryStrategy, CopesWithOnePointOrNone) {
    EXPECT_EQ(search_of(grid(0, 0))->ask(5).size(), 1);
    EXPECT_EQ(search_of(grid(2, 1))->ask(5).size(), 1);
    EXPECT_EQ(search_of(grid(2, 3, {"alpha0 > 5"}))->ask(5).size(), 0);
}

TEST_P(EveryStrategy, RepeatsItselfWithTheSameSeedAndOnlyExhaustiveIgnoresIt) {
    const auto points = [](std::uint64_t seed) {
        return sweep(*search_of(grid(4, 8), seed), bowl(3), 30, 4).points;
    };
    EXPECT_EQ(points(1), points(1));
    EXPECT_EQ(points(1) == points(2), parse_strategy(GetParam()) == Strategy::exhaustive);
}

TEST(Search, AnUnknownStrategyOrAnEndlessExhaustiveSearchIsRefused) {
    EXPECT_THROW(parse_strategy("annealing"), InputError);
    EXPECT_THROW(make_search(grid(12, 10), {Strategy::exhaustive}), InputError);
}

/// How many results it takes to converge, if the nth has the given time.
int trials_to_converge(const std::function<std::optional<double>(int)>& time) {
    const auto search = make_search(grid(4, 8), {Strategy::random});
    int trials = 0;
    while (!search->converged()) {
        search->tell(search->ask(1).at(0), time(++trials));
    }
    return trials;
}

TEST(Search, ConvergesOnlyLongAfterTheLastGain) {
    const int flat = trials_to_converge([](int) { return 1; });
    EXPECT_GT(flat, 100);
    EXPECT_LT(flat, 200);
    EXPECT_GE(trials_to_converge([](int trial) { return trial == 100 ? 0.9 : 1; }), flat + 99);
    EXPECT_EQ(trials_to_converge([](int trial) { return trial == 100 ? 0.999 : 1; }), flat);
    EXPECT_GT(trials_to_converge([](int trial) { return 1 - std::min(trial, 500) * 1e-3; }), 500);
    EXPECT_EQ(trials_to_converge([](int) { return std::nullopt; }), 1000);
}

}  // namespace
}  // namespace warpfit::testing
