#include "occupancy/advice.hpp"

#include "core/launchable.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "occupancy/gpus.hpp"

namespace warpfit {
namespace {

std::vector<Scenario> seeded_scenarios() {
    std::mt19937 random(2);
    const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
    std::vector<Scenario> scenarios;
    for (const Architecture& arch : architectures()) {
        for (int round = 0; round < 60; ++round) {
            const KernelResources kernel{.registers = 1 + up_to(200),
                                         .static_shared = up_to(32'000 >> up_to(8)),
                                         .barriers = up_to(4),
                                         .sgprs = up_to(100),
                                         .wave_size = 32 << up_to(1),
                                         .cu_mode = up_to(1) == 0};
            const Launch launch{.block = {1 + up_to(1023)},
                                .shared_bytes = up_to(70'000 >> up_to(8)),
                                .carveout_percent = up_to(101) - 1};
            scenarios.push_back({&arch, kernel, launch, default_max_dynamic_shared(arch, kernel)});
        }
    }
    return scenarios;
}

TEST(Advice, EveryChangeRaisesOccupancyAndGivesUpNoRegisterInVain) {
    int register_changes = 0;
    for (const Scenario& scenario : seeded_scenarios()) {
        for (const auto& [kind, text, changed] : advise(scenario)) {
            ASSERT_TRUE(changed) << text;
            const Occupancy after = changed->occupancy();
            ASSERT_GT(after.warps_per_sm, scenario.occupancy().warps_per_sm) << text;
            if (const int registers = changed->kernel.registers;
                registers != scenario.kernel.registers) {
                ++register_changes;
                ASSERT_EQ(changed->with_registers(registers + 1).occupancy().blocks_per_sm,
                          scenario.occupancy().blocks_per_sm)
                    << text;
            }
        }
    }
    EXPECT_GT(register_changes, 100);
}

TEST(Advice, AKernelThatAgprsHoldDownIsToldHowManyItMayHave) {
    const auto first_advice = [](const char* arch, int vgprs, int agprs) {
        const KernelResources kernel{.registers = vgprs, .agprs = agprs};
        return advise({&parse_architecture(arch), kernel, {.block = {256}}}).at(0).text;
    };
    EXPECT_TRUE(first_advice("gfx942", 12, 256).starts_with("At 244 AGPRs instead of 256, a sec"));
    EXPECT_TRUE(first_advice("gfx942", 200, 64).starts_with("At 192 VGPRs instead of 200, a sec"));
    EXPECT_TRUE(first_advice("gfx908", 140, 200)
                    .starts_with("At 128 VGPRs instead of 140 and 128 AGPRs instead of 200"));
}

TEST(Advice, NoneNamesALaunchThatTheKernelsBlockOrClusterForbids) {
    std::mt19937 random(3);
    const Architecture& arch = parse_architecture("sm_90");
    int grids = 0;
    for (int round = 0; round < 500; ++round) {
        const auto from_1_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
        const KernelResources kernel{.registers = from_1_to(128),
                                     .required_block = {8 * from_1_to(4), from_1_to(8)},
                                     .required_cluster = {from_1_to(8)}};
        const Launch launch{.grid = {kernel.required_cluster.x * from_1_to(500)},
                            .block = round % 2 == 0 ? kernel.required_block : Dim3{512}};
        for (const auto& [kind, text, changed] : advise({&arch, kernel, launch}, 114)) {
            if (changed) {
                ASSERT_EQ(changed->launch.block, kernel.required_block) << text;
            } else {
                ++grids;
                const int grid = std::stoi(text.substr(text.find("a grid of ") + 10));
                ASSERT_EQ(grid % kernel.required_cluster.x, 0) << text;
            }
        }
    }
    EXPECT_GT(grids, 50);
}

TEST(Percent, OnlyAllIsAHundredAndOnlyNothingIsZero) {
    EXPECT_EQ(format_percent(0.625), "62.5%");
    EXPECT_EQ(format_percent(1), "100%");
    EXPECT_EQ(format_percent(1 - 1.0 / 4224), ">99.9%");
    EXPECT_EQ(format_percent(1e-7), "<0.1%");
    EXPECT_EQ(format_percent(0), "0%");
}

TEST(Curves, AStaircaseGivesTheModelsAnswerAtEveryValue) {
    for (const Scenario& scenario : seeded_scenarios()) {
        int registers = 1;
        for (const auto& [last, occupancy] : curve_by_registers(scenario)) {
            for (; registers <= last; ++registers) {
                ASSERT_EQ(scenario.with_registers(registers).occupancy().blocks_per_sm,
                          occupancy.blocks_per_sm);
            }
        }
        ASSERT_EQ(registers, scenario.arch->max_registers + 1);
    }
}

TEST(Gpus, EachIsFoundByItsNameAndHasAKnownArchitecture) {
    for (const Gpu& gpu : gpus()) {
        EXPECT_EQ(&parse_gpu(gpu.name), &gpu) << gpu.name;
        EXPECT_NE(find_architecture(gpu.architecture), nullptr) << gpu.name;
    }
    EXPECT_EQ(parse_gpu("NVIDIA H100 80GB HBM3").sm_count, 132);
    EXPECT_EQ(parse_gpu("NVIDIA A100-PCIE-40GB").sm_count, 108);
}

TEST(Limits, OnAmdAnAxisHoldsFewerThanTwoToThe32Threads) {
    const auto fits = [](const char* arch, std::int64_t blocks) {
        return is_launchable(device_limits(parse_architecture(arch)), 100, {},
                             {.grid = {blocks}, .block = {256}}, 1);
    };
    EXPECT_TRUE(fits("gfx90a", (1 << 24) - 1));
    EXPECT_FALSE(fits("gfx90a", 1 << 24));
    EXPECT_TRUE(fits("sm_90", 1 << 24));
}

}  // namespace
}  // namespace warpfit
