#include "spec/space.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <cmath>
#include <set>

#include "sample_spec.hpp"

namespace warpfit::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;

/// Parameters p0, p1, ... that each range over `width` values. No default need be valid.
Spec unchecked_spec(int count, int width, std::vector<std::string> constraints) {
    Spec spec;
    LaunchFormulas formulas{.constraints = std::move(constraints)};
    for (int at = 0; at < count; ++at) {
        Tunable& tunable = spec.tunables.emplace_back(Tunable{.name = fmt::format("p{}", at)});
        for (std::int64_t value = 0; value < width; ++value) {
            tunable.values.emplace_back(value);
        }
        formulas.parameters.push_back(tunable.name);
    }
    spec.rules = LaunchRules(formulas);
    return spec;
}

Texts tiles(const std::string& constraint, const std::string& chosen) {
    return {
        {"parameters", R"({"x": [16, 32, 48, 64, 128], "y": [1, 2, 4, 8, 16], "t": [1, 2, 3]})"},
        {"constraints", "[\"" + constraint + "\"]"},
        {"default", chosen},
        {"block", R"(["x", "y"])"},
        {"grid", "1"}};
}

long peak_memory_kib() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

TEST(Space, AConstraintSeesTheSize) {
    const Spec spec = sample_spec({{"constraints", R"(["n % bx == 0"])"}});
    const Space space(spec, {}, typical_device);
    EXPECT_THAT(space.list(9), Optional(ElementsAre(Point{0, 0}, Point{2, 0})));
    EXPECT_EQ(space.config({2, 0}), (Config{{"ROWS", 1}, {"bx", 100}}));
    EXPECT_THAT(Space(spec, {{"n", 64}}, typical_device).list(9),
                Optional(ElementsAre(Point{1, 0})));
    EXPECT_THROW(Space(spec, {{"m", 64}}, typical_device), InputError);
}

TEST(Space, ComparisonsChainAndTheTwoDivisionsDifferAsInPython) {
    const std::string chosen = R"({"x": 64, "y": 1, "t": 3})";
    const Space chained(sample_spec(tiles("32 <= x*y <= 256", chosen)), {}, typical_device);
    EXPECT_EQ(chained.total(), 75);
    EXPECT_EQ(chained.count().valid, 48);
    EXPECT_EQ(Space(sample_spec(tiles("x//t == 21", chosen)), {}, typical_device).count().valid, 5);
    EXPECT_THAT(refusal(tiles("x/t == 21", chosen)),
                HasSubstr("the space is empty: none of its 75 configs"));
}

TEST(Space, AConfigIsFoundOnlyIfEachValueIsACandidate) {
    const Space space(sample_spec(), {}, typical_device);
    EXPECT_EQ(space.find({{"bx", 64.0}, {"ROWS", 1}}), (Point{1, 0}));
    EXPECT_EQ(space.find({{"bx", 65}, {"ROWS", 1}}), std::nullopt);
    EXPECT_EQ(space.find({{"bx", 64}}), std::nullopt);
}

void expect_as_brute_force(const Spec& spec, std::mt19937_64& random) {
    const Space space(spec, {}, typical_device);
    std::vector<Point> valid;
    for (std::uint32_t code = 0; code < 243; ++code) {
        const Point point = {code / 81, code / 27 % 3, code / 9 % 3, code / 3 % 3, code % 3};
        const Config config = space.config(point);
        const bool holds =
            !spec.rules.broken_constraint(spec.rules.bind({}, config, typical_device));
        EXPECT_EQ(space.contains(point), holds);
        if (holds) {
            valid.push_back(point);
        }
    }
    EXPECT_EQ(space.count().valid, valid.size());
    EXPECT_EQ(space.list(valid.size()), valid);
    const auto sample = space.sample(random);
    EXPECT_EQ(sample && std::ranges::binary_search(valid, *sample), !valid.empty());
    EXPECT_TRUE(valid.empty() || !space.list(valid.size() - 1));
}

TEST(Space, RandomSpacesAgreeWithBruteForce) {
    constexpr std::string_view forms[] = {
        "p{0} <= p{1}",       "p{0} + p{1} != p{2}",     "p{0} % p{1} == 0",   "p{0} != 1",
        "p{0} * p{1} > p{2}", "p{0} or sm_count < p{1}", "sm_count > {0} * 40"};
    std::mt19937_64 random(1);
    for (int round = 0; round < 100; ++round) {
        std::vector<std::string> constraints(random() % 5);
        for (std::string& constraint : constraints) {
            const std::array picks = {random() % 5, random() % 5, random() % 5};
            constraint = fmt::format(fmt::runtime(forms[random() % std::size(forms)]), picks[0],
                                     picks[1], picks[2]);
        }
        SCOPED_TRACE(fmt::to_string(fmt::join(constraints, "; ")));
        expect_as_brute_force(unchecked_spec(5, 3, constraints), random);
    }
}

/// Each parameter is tied to the next, so the 10^12 points do not fall into small groups.
Space chained_trillion(std::string_view relation) {
    std::vector<std::string> constraints(11);
    for (int at = 0; at < 11; ++at) {
        constraints[at] = fmt::format("p{} {} p{}", at, relation, at + 1);
    }
    return {unchecked_spec(12, 10, constraints), {}, typical_device};
}

TEST(Space, ATrillionPointsAreSampledEvenlyInBoundedMemory) {
    const long before = peak_memory_kib();
    const Space space = chained_trillion("!=");
    EXPECT_EQ(space.total(), 1'000'000'000'000);
    EXPECT_EQ(space.list(1000), std::nullopt);
    std::mt19937_64 random(1);
    std::set<Point> seen;
    std::array<int, 10> firsts{};
    for (int round = 0; round < 2000; ++round) {
        const Point point = space.sample(random).value_or(Point(12));
        EXPECT_EQ(std::ranges::adjacent_find(point), point.end());
        ++firsts.at(point[0]);
        seen.insert(point);
    }
    EXPECT_EQ(seen.size(), 2000);
    EXPECT_THAT(firsts, ::testing::Each(::testing::AllOf(::testing::Gt(150), ::testing::Lt(250))));
    EXPECT_LT(peak_memory_kib() - before, 64 * 1024);
}

TEST(Space, ACountTooLargeToMakeIsEstimatedAndSaysSo) {
    const Space::Count count = chained_trillion("!=").count();
    EXPECT_FALSE(count.exact);
    EXPECT_NEAR(static_cast<double>(count.valid) / (10 * std::pow(9, 11)), 1, 0.02);
}

TEST(Space, TenValidPointsInATrillionAreFound) {
    const Space space = chained_trillion("==");
    std::mt19937_64 random(1);
    EXPECT_EQ(space.count().valid, 10);
    EXPECT_TRUE(space.contains(space.sample(random).value_or(Point())));
}

/// Six parameters below 24, of which sampling finds no valid combination.
Space sparse_space(const std::string& constraint, const std::array<std::int64_t, 6>& known) {
    Spec spec = unchecked_spec(6, 24, {constraint});
    for (std::size_t at = 0; at < known.size(); ++at) {
        spec.default_config[spec.tunables[at].name] = known[at];
    }
    return {spec, {}, typical_device};
}

std::size_t different_samples(const Space& space) {
    std::mt19937_64 random(1);
    std::set<Point> seen;
    for (int round = 0; round < 500; ++round) {
        const Point point = space.sample(random).value_or(Point());
        EXPECT_TRUE(space.contains(point));
        seen.insert(point);
    }
    return seen.size();
}

TEST(Space, ConfigsTooRareToSampleAreReachedFromTheDefault) {
    // Two factors of 2 go to six places in 21 ways.
    const Space space = sparse_space("p0 * p1 * p2 * p3 * p4 * p5 == 4", {4, 1, 1, 1, 1, 1});
    EXPECT_EQ(different_samples(space), 21);
}

TEST(Space, ConfigsThatDifferInThreeTunablesAreReachedToo) {
    const Space space =
        sparse_space("p0 == p1 == p2 < 3 and p3 == p4 == p5 < 2", {0, 0, 0, 0, 0, 0});
    EXPECT_EQ(different_samples(space), 6);
}

}  // namespace
}  // namespace warpfit::testing
