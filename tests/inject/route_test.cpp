#include "run/route.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "replay/replay.hpp"
#include "run/allocations.hpp"

namespace warpfit::inject {
namespace {

TEST(Route, GivesEachLaunchItsOwnGridAndStreamInAnyOrder) {
    const ptx::Extent block{8, 4, 2};
    const ptx::LaunchRule rule{.variant = {.block = {32, 2, 1}, .swap_xy = true, .coarsen = 2}};
    Allocations allocations;
    Route route({block, 0, {1, 1, 1}, {9, 9, 9}}, rule, allocations);
    route.geometry.block = block;
    route.grids = {rule.variant, block, 0};
    route.packing = {{{0, sizeof(ptx::Geometry)}}, 0, {}};
    ParameterBuffer buffer;
    std::mt19937 random(1);
    ptx::Extent grid{1, 1, 1};
    for (int step = 0; step < 1000; ++step) {
        grid[random() % 3] = 1 + random() % 9;  // Now and then this repeats the last grid.
        CUlaunchAttribute attribute{};
        const CUlaunchConfig given{grid[0],
                                   grid[1],
                                   grid[2],
                                   block[0],
                                   block[1],
                                   block[2],
                                   0,
                                   step % 2 == 0 ? nullptr : CU_STREAM_PER_THREAD,
                                   step % 3 == 0 ? &attribute : nullptr,
                                   step % 3 == 0 ? 1U : 0U};
        ASSERT_TRUE(route.covers(given));
        const CUlaunchConfig made = *route.replace({&given}, buffer).config;

        const ptx::VariantLaunch planned = plan_shape(rule, {}, {grid, block});
        ASSERT_EQ(planned.mismatch, ptx::Mismatch::none);
        ASSERT_EQ(shape_of(made).grid, planned.grid) << "at step " << step;
        ASSERT_EQ(std::memcmp(buffer.bytes.data(), &planned.geometry, sizeof planned.geometry), 0);
        ASSERT_EQ(std::tie(made.hStream, made.attrs, made.numAttrs),
                  std::tie(given.hStream, given.attrs, given.numAttrs));
    }
}

}  // namespace
}  // namespace warpfit::inject
