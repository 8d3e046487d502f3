#include <random>

#include "driver/runtime.hpp"
#include "plans/stored_plans.hpp"

namespace warpfit::testing {
namespace {

using Selection = StoredPlans;

TEST_F(Selection, AnUntunedKernelGetsItsDefaultWithTheGridOfTheSize) {
    EXPECT_EQ(served("nx=1000,ny=10"), "default ROWS=1,bx=32,by=4");
    EXPECT_EQ(plan("nx=1000,ny=10")["grid"], Json({32, 3, 1}));
    EXPECT_EQ(plan("nx=1000,ny=10")["global_size"], Json({1024, 12, 1}));
}

TEST_F(Selection, ATunedSizeGetsItsWinnerEvenIfATiedConfigWasAHairFaster) {
    sweep("", {timed(blur_config(64, 1, 4), 10.01), timed(blur_config(128, 1, 4), 10)});
    EXPECT_EQ(served(""), "exact ROWS=4,bx=64,by=1");
    EXPECT_EQ(served("nx=1025"), "nearest ROWS=4,bx=64,by=1");
    EXPECT_EQ(plan("")["time_us"], 10.01);
    EXPECT_TRUE(plan("nx=1025")["time_us"].is_null());
}

TEST_F(Selection, TheObjectiveOfASizesLatestSweepDecides) {
    const std::vector by_time = {timed(blur_config(64, 1, 1), 1), timed(blur_config(256, 1, 1), 2)};
    sweep("", by_time);
    put_sweep(store, spec, h100, "", {by_time[1], by_time[0]}, Objective::energy);
    EXPECT_EQ(served(""), "exact ROWS=1,bx=256,by=1");
    EXPECT_EQ(served("nx=1025"), "nearest ROWS=1,bx=256,by=1");
    sweep("", by_time);
    EXPECT_EQ(served(""), "exact ROWS=1,bx=64,by=1");
}

TEST_F(Selection, EachSizeGetsItsOwnNeighbour) {
    sweep("nx=1024", {timed(blur_config(64, 1, 1), 1), timed(blur_config(256, 1, 1), 2)});
    sweep("nx=65536", {timed(blur_config(256, 1, 1), 50), timed(blur_config(64, 1, 1), 100)});
    EXPECT_EQ(served("nx=1000"), "nearest ROWS=1,bx=64,by=1");
    EXPECT_EQ(served("nx=60000"), "nearest ROWS=1,bx=256,by=1");
}

TEST_F(Selection, BetweenTwoSizesTheConfigThatIsGoodAtBothBeatsEitherWinner) {
    const Config small = blur_config(32, 1, 1);
    const Config large = blur_config(256, 1, 1);
    const Config steady = blur_config(128, 1, 1);
    sweep("nx=1024", {timed(small, 1), timed(steady, 1.05), timed(large, 2)});
    sweep("nx=65536", {timed(large, 50), timed(steady, 52), timed(small, 100)});
    EXPECT_EQ(served("nx=8192"), "nearest ROWS=1,bx=128,by=1");
}

TEST_F(Selection, AGridThatWouldLeaveMostMultiprocessorsIdleGivesWay) {
    const Config wide = blur_config(256, 1, 1);
    const Config narrow = blur_config(32, 1, 1);
    // The wide blocks fill one wave of 132 multiprocessors exactly, and then four.
    sweep("nx=33792,ny=1", {timed(wide, 10), timed(narrow, 11)});
    sweep("nx=135168,ny=1", {timed(wide, 40), timed(narrow, 44)});
    EXPECT_EQ(served("nx=67584,ny=1"), "nearest ROWS=1,bx=256,by=1");
    EXPECT_EQ(served("nx=67585,ny=1"), "nearest ROWS=1,bx=32,by=1");
}

TEST_F(Selection, BelowTheSmallestTunedSizeFewThreadsGiveWayUnlessTheLaunchIsBrief) {
    const auto launched = [](int rows, double time_us) {
        Trial trial = timed(blur_config(64, 1, rows), time_us);
        trial.launch.block = {64, 1, 1};
        trial.blocks_per_sm = 32;
        return trial;
    };
    sweep("nx=8448,ny=256", {launched(4, 200), launched(1, 240)});
    EXPECT_EQ(served("nx=8448,ny=128"), "nearest ROWS=4,bx=64,by=1");
    // Each multiprocessor now gets one block of 64 threads, or four.
    EXPECT_EQ(served("nx=8448,ny=4"), "nearest ROWS=1,bx=64,by=1");
    sweep("nx=8448,ny=256", {launched(4, 2), launched(1, 2.4)});
    EXPECT_EQ(served("nx=8448,ny=4"), "nearest ROWS=4,bx=64,by=1");
}

TEST_F(Selection, DistanceIsByAxisAndNotByVolume) {
    sweep("nx=256,ny=256", {timed(blur_config(32, 4, 1), 1), timed(blur_config(256, 1, 1), 2)});
    sweep("nx=8192,ny=32", {timed(blur_config(256, 1, 1), 1), timed(blur_config(32, 4, 1), 2)});
    EXPECT_EQ(served("nx=4096,ny=16"), "nearest ROWS=1,bx=256,by=1");
}

TEST_F(Selection, OnlyAConfigThatPassedAtAnAwkwardSizeServesOtherSizes) {
    sweep("", {timed(blur_config(256, 1, 1), 1, AwkwardCheck::failed),
               timed(blur_config(128, 1, 1), 2, AwkwardCheck::not_run),
               timed(blur_config(64, 1, 1), 3)});
    EXPECT_EQ(served(""), "exact ROWS=1,bx=256,by=1");
    EXPECT_EQ(served("nx=1000"), "nearest ROWS=1,bx=64,by=1");
}

TEST_F(Selection, AConfigThatWasWrongAtOneSizeServesOnlyWhereItWasRight) {
    sweep("nx=1024", {timed(blur_config(256, 1, 1), 1), timed(blur_config(64, 1, 1), 3)});
    sweep("nx=999999", {timed(blur_config(64, 1, 1), 3),
                        {.config = blur_config(256, 1, 1), .status = TrialStatus::wrong_output}});
    EXPECT_EQ(served("nx=1024"), "exact ROWS=1,bx=256,by=1");
    EXPECT_EQ(served("nx=1025"), "nearest ROWS=1,bx=64,by=1");
}

TEST_F(Selection, AStoredConfigIsNotServedWhereItsGridWouldPassTheLimit) {
    sweep("", {timed(blur_config(64, 1, 4), 1), timed(blur_config(64, 4, 4), 2)});
    EXPECT_EQ(plan("ny=262140")["grid"], Json({16, 65535, 1}));
    EXPECT_EQ(served("ny=262144"), "nearest ROWS=4,bx=64,by=4");
    EXPECT_THAT([&] { plan("ny=262144", h100, {{"ROWS", 1}}); }, refuses("65536"));
    EXPECT_THAT([&] { plan("ny=4611686018427387904"); }, refuses("cannot launch"));
}

TEST_F(Selection, ConstraintsAreCheckedAgainAtTheSizeThatIsAsked) {
    spec = blur_spec(R"("constraints": ["nx % bx == 0"],)");
    sweep("", {timed(blur_config(256, 1, 1), 1), timed(blur_config(64, 1, 1), 2)});
    EXPECT_EQ(served("nx=1088"), "nearest ROWS=1,bx=64,by=1");
    EXPECT_EQ(served("nx=1056"), "default ROWS=1,bx=32,by=4");
    EXPECT_THAT([&] { plan("nx=1001"); }, refuses("nx % bx == 0"));
}

TEST_F(Selection, SharedMemoryPastTheOptInIsServedUpToTheDevicesLimit) {
    spec = blur_spec(R"("shared_bytes": "64 * nx if bx == 256 else 0",)");
    sweep("", {timed(blur_config(256, 1, 1), 1)});
    EXPECT_EQ(plan("")["shared_bytes"], 65536);
    EXPECT_EQ(served("nx=4096"), "default ROWS=1,bx=32,by=4");
}

TEST_F(Selection, StatedDefinesGetTheirOwnBest) {
    sweep("", {timed(blur_config(64, 1, 4), 1), timed(blur_config(128, 1, 1), 2)});
    EXPECT_EQ(served("", h100, {{"ROWS", 1}}), "exact ROWS=1,bx=128,by=1");
    EXPECT_THAT([&] { plan("", h100, {{"ROWS", 2}}); }, refuses("no config with those defines"));
    EXPECT_THAT([&] { plan("", h100, {{"ROW", 1}}); }, refuses("did you mean \"ROWS\""));
}

TEST_F(Selection, AnEditToTheSourceOrAnOptionEndsTheOldResults) {
    sweep("", {timed(blur_config(64, 1, 4), 1)});
    for (const Spec& edited : {blur_spec("", "// edited\n"), blur_spec(R"("options": ["-DX"],)")}) {
        store.put_kernel(edited);
        EXPECT_EQ(served(""), "default ROWS=1,bx=32,by=4");
        EXPECT_EQ(cache.plans(store, "blur", h100, spec.hash)->selector.table().sizes.size(), 1);
    }
    EXPECT_THAT([&] { cache.plans(store, "blur", h100, "1234"); }, refuses("never tuned"));
}

TEST_F(Selection, AnotherCardIsServedFromItsOwnArchitectureAndLabelled) {
    sweep("", {timed(blur_config(64, 1, 1), 5)}, "cuda/sm_86/nvidia-rtx-a4000/48");
    sweep("", {timed(blur_config(256, 1, 4), 1)}, h100);
    EXPECT_EQ(served("", "cuda/sm_86/nvidia-rtx-a6000/84"), "similar_device ROWS=1,bx=64,by=1");
    EXPECT_EQ(served("", "cuda/sm_80/nvidia-a100/108"), "default ROWS=1,bx=32,by=4");
    EXPECT_THAT([&] { plan("", "hip/gfx90a/mi250x/110"); }, refuses("no hip source"));
}

TEST_F(Selection, AMigSliceIsStoredApartFromTheWholeCard) {
    const std::string whole = gpu::nvidia_device_class("NVIDIA A100", 8, 0, 108).key();
    const std::string slice = gpu::nvidia_device_class("NVIDIA A100 MIG 1g.5gb", 8, 0, 14).key();
    sweep("", {timed(blur_config(256, 1, 4), 1)}, whole);
    EXPECT_EQ(served("", slice), "similar_device ROWS=4,bx=256,by=1");
    sweep("", {timed(blur_config(64, 1, 1), 7)}, slice);
    EXPECT_EQ(served("", slice), "exact ROWS=1,bx=64,by=1");
    EXPECT_EQ(served("", whole), "exact ROWS=4,bx=256,by=1");
}

TEST_F(Selection, TheTagChangesWithTheTableAndOnlyThen) {
    const std::string untuned = cache.plans(store, "blur", h100)->etag;
    store.raise_revision(spec.hash);
    EXPECT_EQ(cache.plans(store, "blur", h100)->etag, untuned);
    sweep("", {timed(blur_config(64, 1, 1), 1)});
    EXPECT_NE(cache.plans(store, "blur", h100)->etag, untuned);
}

TEST_F(Selection, AnyPlanAtAnySizeCoversItAndKeepsTheRules) {
    spec = blur_spec(R"("constraints": ["bx * by <= 512", "bx <= 32 or bx <= nx"],)");
    std::mt19937_64 random(5);
    const auto extent = [&] {
        return static_cast<std::int64_t>(random() >> (30 + random() % 34)) + 1;
    };
    for (const int nx : {300, 5000, 80000}) {
        std::vector<Trial> trials;
        trials.reserve(8);
        for (int pick = 0; pick < 8; ++pick) {
            trials.push_back(
                timed(blur_config(32 << pick % 4, 1, pick < 4 ? 1 : 4), 1 + random() % 9));
        }
        std::ranges::sort(trials, {}, [](const Trial& trial) { return trial.timing.time_us; });
        sweep("nx=" + std::to_string(nx), trials);
    }
    const auto plans = cache.plans(store, "blur", h100);
    int planned = 0;
    for (int round = 0; round < 2000; ++round) {
        const std::array size = {extent(), extent()};
        const int rows = round % 2 == 0 ? 1 : 4;
        const auto choice =
            plans->selector.choose(size, plans->selector.with_defines({{"ROWS", rows}}));
        if (!choice) {
            EXPECT_GT(size[1], 4 * 65535);
            continue;
        }
        ++planned;
        const Launch& launch = choice->launch;
        EXPECT_EQ(launch.grid.x, (size[0] + launch.block.x - 1) / launch.block.x);
        EXPECT_EQ(launch.grid.y, (size[1] + launch.block.y * rows - 1) / (launch.block.y * rows));
        EXPECT_LE(launch.grid.y, 65535);
        EXPECT_LE(launch.block.x, std::max<std::int64_t>(32, size[0]));
    }
    EXPECT_GT(planned, 800);
}

}  // namespace
}  // namespace warpfit::testing
