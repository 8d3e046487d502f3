#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "ptx_launch/launch_rule.hpp"

namespace warpfit::ptx {
namespace {

Mismatch mismatch_of(const LaunchRule& rule, const Extent& grid, const Extent& block) {
    return plan_launch(rule, {.blocks_at_once = 100}, {grid, block}).mismatch;
}

TEST(NamedValues, AVariantComesBackFromItsValues) {
    const Variant variant{.block = {8, 4, 2},
                          .swap_xy = true,
                          .coarsen = 3,
                          .coarsen_axis = 1,
                          .interleave = true,
                          .waves = 4,
                          .column_width = 5,
                          .max_threads = 64,
                          .min_blocks = 6,
                          .fixed_block = {7, 1, 1},
                          .fixed_grid = {9, 10, 11},
                          .fixed_scalars = {{{2, 8, 8}, UINT64_MAX}},
                          .read_only = true,
                          .promote = true};
    EXPECT_EQ(variant_from(to_named_values(variant)), variant);
    EXPECT_EQ(to_named_values(variant).at("scalar_2_8_8"), -1);
    EXPECT_THAT(to_named_values({}), ::testing::IsEmpty());
    EXPECT_EQ(variant_from({{"block_x", 64}, {"waves", 0}}), (Variant{.block = {64, 1, 1}}));
}

TEST(NamedValues, ABadValueIsNamed) {
    for (const auto& [values, message] : std::map<NamedValues, std::string>{
             {{{"wavs", 1}}, "did you mean \"waves\""},
             {{{"scalar_1_x_4", 1}}, "no value \"scalar_1_x_4\""},
             {{{"scalar_1_0_1", 256}}, "does not fit"},
             {{{"coarsen", 0}}, "at least 1"},
             {{{"coarsen_axis", 3}}, "from 0 to 2"},
             {{{"waves", -1}}, "waves is -1"},
             {{{"block_x", 64}, {"block_y", 32}}, "block is 64x32x1"},
             {{{"swap_xy", 1}}, "needs a new block"},
             {{{"min_blocks", 2}}, "give max_threads"},
             {{{"block_x", 64}, {"max_threads", 32}}, "has 64 threads"}}) {
        EXPECT_THAT([&] { variant_from(values); },
                    ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
    }
}

TEST(LaunchRule, TheGridCoversTheOriginalThreads) {
    const OriginalLaunch original{{10, 7, 2}, {32, 8, 1}};
    const auto grid_for = [&](const Variant& variant) {
        return plan_launch({variant}, {.blocks_at_once = 30}, original).grid;
    };
    EXPECT_EQ(grid_for({}), original.grid);
    EXPECT_EQ(grid_for({.block = {128, 1, 1}}), (Extent{3, 56, 2}));
    EXPECT_EQ(grid_for({.block = {32, 3, 2}, .swap_xy = true}), (Extent{2, 107, 1}));
    EXPECT_EQ(grid_for({.block = {128, 1, 1}, .coarsen = 5, .coarsen_axis = 1}),
              (Extent{3, 12, 2}));
    EXPECT_EQ(grid_for({.waves = 2}), (Extent{60, 1, 1}));
    EXPECT_EQ(grid_for({.waves = 9}), (Extent{140, 1, 1}));
}

TEST(LaunchRule, EveryGridBetweenTwoAcceptedOnesIsAccepted) {
    std::mt19937 random(3);
    const auto up_to = [&](std::uint32_t most) -> std::uint32_t { return 1 + random() % most; };
    const auto maybe = [&](auto value) { return random() % 2 == 0 ? value : decltype(value){}; };
    int accepted = 0;
    for (int round = 0; round < 20000; ++round) {
        Variant variant{.block = maybe(Extent{up_to(32), up_to(8), up_to(4)}),
                        .coarsen = up_to(4),
                        .coarsen_axis = up_to(3) - 1,
                        .waves = maybe(up_to(8)),
                        .column_width = maybe(up_to(16))};
        variant.swap_xy = maybe(variant.uses(Rewrite::reshape));
        const Extent block{up_to(32), up_to(8), up_to(4)};
        std::array<Extent, 3> grids;  // Ascending along each axis.
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::uint32_t most = 1U << up_to(axis == 0 ? 31 : 16);
            std::array extents{up_to(most), up_to(most), up_to(most)};
            std::ranges::sort(extents);
            for (std::size_t index = 0; index < 3; ++index) {
                grids[index][axis] = extents[index];
            }
        }
        if (mismatch_of({variant}, grids[0], block) == Mismatch::none &&
            mismatch_of({variant}, grids[2], block) == Mismatch::none) {
            ++accepted;
            ASSERT_EQ(mismatch_of({variant}, grids[1], block), Mismatch::none) << round;
        }
    }
    EXPECT_THAT(accepted, ::testing::AllOf(::testing::Gt(2000), ::testing::Lt(18000)));
}

TEST(LaunchRule, ALaunchThatWouldFailIsLeftToTheOriginal) {
    const Variant reshaped{.block = {64, 1, 1}};
    EXPECT_EQ(mismatch_of({reshaped}, {0, 1, 1}, {32, 1, 1}), Mismatch::invalid_launch);
    EXPECT_EQ(mismatch_of({reshaped}, {1, 1, 1}, {64, 32, 1}), Mismatch::invalid_launch);
    EXPECT_EQ(mismatch_of({{.waves = 1}}, {1, 65536, 1}, {32, 1, 1}), Mismatch::invalid_launch);
    EXPECT_EQ(mismatch_of({.variant = reshaped, .max_threads = 128}, {1, 1, 1}, {129, 1, 1}),
              Mismatch::invalid_launch);
    EXPECT_EQ(
        mismatch_of({.variant = reshaped, .required_block = {8, 4, 1}}, {1, 1, 1}, {32, 1, 1}),
        Mismatch::invalid_launch);
    EXPECT_EQ(plan_launch({}, {}, {{1, 1, 1}, {1, 1, 1}, nullptr, true}).mismatch,
              Mismatch::cooperative_or_clustered);
}

TEST(LaunchRule, IdsThatWouldOverflowAreLeftToTheOriginal) {
    const LaunchRule reshaped{{.block = {256, 1, 1}}};
    EXPECT_EQ(mismatch_of(reshaped, {(1 << 22) - 1, 1, 1}, {1024, 1, 1}), Mismatch::none);
    EXPECT_EQ(mismatch_of(reshaped, {1 << 22, 1, 1}, {1024, 1, 1}), Mismatch::too_large);
    EXPECT_EQ(mismatch_of(reshaped, {1, 4096, 1}, {1, 16, 1}), Mismatch::too_large);
    EXPECT_EQ(mismatch_of({{.block = {256, 1, 1}, .waves = 1}}, {1, 4096, 1}, {1, 16, 1}),
              Mismatch::none);
    EXPECT_EQ(mismatch_of({{.waves = 1}}, {1 << 16, 1 << 15, 1}, {1, 1, 1}), Mismatch::too_large);
    EXPECT_EQ(mismatch_of({{.column_width = 4}}, {1 << 17, 1 << 15, 1}, {1, 1, 1}),
              Mismatch::too_large);
}

TEST(LaunchRule, ConstantsAndBoundsServeOnlyTheLaunchesThatTheyFit) {
    EXPECT_EQ(mismatch_of({{.fixed_block = {8, 4, 1}}}, {5, 1, 1}, {4, 8, 1}),
              Mismatch::other_block);
    EXPECT_EQ(mismatch_of({{.fixed_grid = {4, 1, 1}}}, {5, 1, 1}, {4, 8, 1}), Mismatch::other_grid);
    EXPECT_EQ(mismatch_of({{.max_threads = 32}}, {5, 1, 1}, {4, 8, 1}), Mismatch::none);
    EXPECT_EQ(mismatch_of({{.max_threads = 31}}, {5, 1, 1}, {4, 8, 1}), Mismatch::other_block);

    EXPECT_EQ(plan_launch({}, {.max_threads = 896}, {{1, 1, 1}, {1024, 1, 1}}).mismatch,
              Mismatch::too_many_registers);

    std::array<std::int16_t, 3> members{1, -1, 3};
    const void* parameters[] = {members.data()};
    const LaunchRule rule{.variant = {.fixed_scalars = {{{0, 2, 2}, 0xffff}}},
                          .parameter_count = 1};
    EXPECT_EQ(plan_launch(rule, {}, {{1, 1, 1}, {1, 1, 1}, parameters}).mismatch, Mismatch::none);
    members[1] = -2;
    EXPECT_EQ(plan_launch(rule, {}, {{1, 1, 1}, {1, 1, 1}, parameters}).mismatch,
              Mismatch::other_scalar);
}

TEST(LaunchRule, PointersMustLieInKnownAllocationsThatDiffer) {
    constexpr std::uint64_t first = 0x7f00'0000'0000;
    constexpr std::uint64_t second = first + 0x1000;
    constexpr std::uint64_t third = first + 0x2000;
    const LaunchRule rule{.parameter_count = 2,
                          .variables = {"table"},
                          .pointers = {{.slot = {0, 0, 8}},
                                       {.slot = {1, 0, 8}, .may_be_number = true},
                                       {.variable = 0}},
                          .apart = {{0, 1}, {0, 2}}};
    const LoadedVariant loaded{
        .variables = {third}, .allocation_of = [](std::uint64_t address) {
            return address >= first && address < third + 0x1000 ? address & ~0xfffULL : 0;
        }};
    const auto check = [&](std::uint64_t pointer, std::uint64_t other) {
        const void* parameters[] = {&pointer, &other};
        return plan_launch(rule, loaded, {{1, 1, 1}, {1, 1, 1}, parameters}).mismatch;
    };
    EXPECT_EQ(check(first, second), Mismatch::none);
    EXPECT_EQ(check(first, first + 0xff0), Mismatch::same_allocation);
    EXPECT_EQ(check(third + 8, second), Mismatch::same_allocation);
    EXPECT_EQ(check(first - 4, second), Mismatch::unknown_allocation);
    EXPECT_EQ(check(first, first - 4), Mismatch::unknown_allocation);
    EXPECT_EQ(check(100, second), Mismatch::unknown_allocation);
    EXPECT_EQ(check(first, 100), Mismatch::none);
    EXPECT_EQ(check(first, -100), Mismatch::none);
    EXPECT_EQ(check(0, 0), Mismatch::none);
    EXPECT_EQ(plan_launch(rule, {}, {}).mismatch, Mismatch::not_loaded);
}

}  // namespace
}  // namespace warpfit::ptx
