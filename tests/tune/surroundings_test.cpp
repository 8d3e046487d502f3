#include "tune/confirming/surroundings.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/size_distance.hpp"

namespace warpfit {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// The arguments grow with the `power` of n.
std::vector<std::int64_t> around(std::int64_t n, const std::vector<std::int64_t>& others,
                                 int power = 1) {
    std::vector<Size> sizes = {{{"n", n}, {"radius", 64}}};
    for (const std::int64_t other : others) {
        sizes.push_back({{"n", other}, {"radius", 64}});
    }
    const auto bytes_at = [&](const Size& size) { return std::pow(size.at("n"), power); };
    std::vector<std::int64_t> found;
    for (const auto& [size, work] : surrounding_sizes(sizes[0], sizes, bytes_at)) {
        EXPECT_EQ(size.at("radius"), 64);
        found.push_back(size.at("n"));
    }
    return found;
}

TEST(SurroundingSizes, OneSizeAloneHasNone) { EXPECT_THAT(around(4096, {}), IsEmpty()); }

TEST(SurroundingSizes, TheyAreAlignedAsTheTunedSizeIsButForARaggedTwin) {
    EXPECT_THAT(around(4096, {1 << 20}), ElementsAre(1664, 11264, 4097, 704, 26624));
    EXPECT_THAT(around(4099, {1 << 20}), ElementsAre(1639, 10247, 683, 24595));
}

TEST(SurroundingSizes, NoneIsNearerToAnotherTunedSize) {
    EXPECT_THAT(around(4096, {16384}), ElementsAre(1664, 4097, 704));
}

TEST(SurroundingSizes, TheSideOfASquareTakesSmallerSteps) {
    EXPECT_THAT(around(4096, {16384}, 2), ElementsAre(2816, 6656, 4097, 1664));
}

TEST(SurroundingSizes, AnyExtentsGiveValidSizesOfAboutTheStatedVolume) {
    std::mt19937_64 random(1);
    const auto extent = [&] {
        return static_cast<std::int64_t>(random() >> (2 + random() % 62)) + 1;
    };
    for (int round = 0; round < 2000; ++round) {
        const std::vector<Size> sizes = {{{"x", extent()}, {"y", extent()}},
                                         {{"x", extent()}, {"y", extent()}}};
        const auto [least, most] = std::minmax(sizes[0].at("x"), sizes[0].at("y"));
        for (const auto& [size, work] :
             surrounding_sizes(sizes[0], sizes, [](auto&) { return 0.0; })) {
            double excess = -std::log2(work);
            for (const auto& [axis, found] : size) {
                ASSERT_GE(found, 1);
                excess += size_coordinate(found) - size_coordinate(sizes[0].at(axis));
            }
            EXPECT_TRUE(least < 100 || most > 1LL << 58 || std::abs(excess) < 0.4) << excess;
        }
    }
}

}  // namespace
}  // namespace warpfit
