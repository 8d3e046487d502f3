#include "core/size_distance.hpp"

#include <gmock/gmock.h>

#include <vector>

namespace warpfit {
namespace {

using ::testing::ElementsAre;

std::vector<std::int64_t> neighbours_on_line(std::int64_t n,
                                             const std::vector<std::int64_t>& tuned) {
    const auto size = [&](std::size_t index) { return Size{{"n", tuned[index]}}; };
    std::vector<std::int64_t> found;
    for (const SizeNeighbour& neighbour : neighbouring_sizes(
             tuned.size(),
             [&](std::size_t index) { return squared_distance(Size{{"n", n}}, size(index)); },
             [&](std::size_t a, std::size_t b) { return squared_distance(size(a), size(b)); })) {
        found.push_back(tuned[neighbour.size]);
    }
    return found;
}

TEST(SizeDistance, SizesOfEqualVolumeAreFarApartIfTheirShapesDiffer) {
    EXPECT_DOUBLE_EQ(squared_distance(parse_size("x=4096,y=16"), parse_size("x=256,y=256")), 32);
}

TEST(SizeDistance, AxesWithOtherNamesAreComparedByTheirProduct) {
    EXPECT_DOUBLE_EQ(squared_distance(parse_size("x=64,y=16"), parse_size("n=1024")), 0);
    EXPECT_DOUBLE_EQ(squared_distance(parse_size("k=2,x=64,y=16"), parse_size("k=4,n=4096")), 5);
}

TEST(SizeDistance, TheNeighboursOnALineAreOnEitherSideHoweverUnevenItIs) {
    EXPECT_THAT(neighbours_on_line(120, {90, 100, 110, 1'000'000}), ElementsAre(110, 1'000'000));
    EXPECT_THAT(neighbours_on_line(10, {90, 100, 110}), ElementsAre(90));
}

}  // namespace
}  // namespace warpfit
