#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <string>
#include <thread>

#include "base/error.hpp"
#include "simulated_stream.hpp"

namespace warpfit::testing {
namespace {

using namespace loops;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// 100 us at one block and number of blocks, and slower with each factor of two away from them.
SimulatedStream::Model valley(const Dim3& best_block, double best_blocks, double slope = 0.08) {
    return [=](const Dim3& grid, const Dim3& block) {
        const auto off = [](double a, double b) { return std::pow(std::log2(a / b), 2); };
        return 100 *
               (1 + slope * (off(block.x, best_block.x) + off(block.y, best_block.y) +
                             off(block.z, best_block.z) + off(grid.volume(), best_blocks) / 4));
    };
}

class Tuning : public ::testing::Test {
protected:
    LoopTable table{[this](const warpfit_loop& call) {
        auto loop = std::make_unique<TunedLoop>(
            describe_problem(call), [this](const LoopProgress& now) { progress = now; });
        opened = loop.get();
        on_open(*loop);
        return loop;
    }};
    std::function<void(TunedLoop&)> on_open = [](TunedLoop&) {};
    TunedLoop* opened = nullptr;
    LoopProgress progress;
    SimulatedStream stream{1, {1 << 24}, valley({128}, 6400)};

    void TearDown() override {
        stream.capturing = false;
        stream.settle(table);
        EXPECT_EQ(stream.live_events, 0);
    }
};

TEST_F(Tuning, TheFirstLaunchIsTheLargestFullestBlockAndIsNotTimed) {
    stream.traits.max_threads = 896;
    const SimulatedLaunch first = stream.launch(table);
    EXPECT_EQ(first.block, Dim3{512});
    EXPECT_EQ(first.grid, Dim3{1 << 15});
    EXPECT_FALSE(first.timed || first.settled);
}

TEST_F(Tuning, NoisyLoopsSettleNearTheirBestWithinAHundredLaunches) {
    struct Case {
        int rank;
        Dim3 extents;
        Dim3 block;
        double blocks;
    };
    const Case cases[] = {{1, {1 << 26}, {512}, 400},
                          {1, {5000000}, {64}, 78125},
                          {2, {4096, 4096}, {4, 64}, 16384},
                          {2, {4096, 4096}, {512, 1}, 1600},
                          {3, {256, 256, 256}, {16, 2, 8}, 6400},
                          {3, {512, 64, 512}, {128, 4, 1}, 32768}};
    int names = 0;
    for (const Case& test : cases) {
        for (int seed = 0; seed < 4; ++seed) {
            SimulatedStream noisy(test.rank, test.extents, valley(test.block, test.blocks));
            const std::string name = std::to_string(++names);
            noisy.call.name = name.c_str();
            noisy.noise = 0.015;
            noisy.random.seed(seed);
            const auto launches = noisy.settle(table);
            EXPECT_LE(launches.size(), 100);
            EXPECT_LT(noisy.time_us(launches.back()), 103) << to_string(test.block);
        }
    }
}

TEST_F(Tuning, ASettledLaunchKeepsItsShapeAndCallsNoRuntime) {
    const SimulatedLaunch settled = stream.settle(table).back();
    EXPECT_TRUE(progress.settled);
    EXPECT_GT(progress.gain, 1.5);
    stream.runtime_calls = 0;
    const SimulatedLaunch next = stream.launch(table);
    EXPECT_TRUE(next.settled && !next.timed && next.same_shape(settled));
    EXPECT_EQ(stream.runtime_calls, 0);
}

TEST_F(Tuning, HundredsOfQueuedLaunchesTryFewShapesAndStillEndAtTheBest) {
    int timed = 0;
    for (int index = 0; index < 500; ++index) {
        timed += stream.launch(table).timed;
    }
    EXPECT_GT(timed, 0);
    EXPECT_LE(timed, ShapeSearch::max_in_flight);
    SimulatedLaunch last;
    for (int index = 0; index < 10 * 500; ++index) {
        if (index % 500 == 0) {
            stream.drain();
        }
        last = stream.launch(table);
    }
    EXPECT_TRUE(last.settled);
    EXPECT_LT(stream.time_us(last), 101);
}

TEST_F(Tuning, ACaptureTouchesNoEventAndTakesTheBestSoFar) {
    for (int index = 0; index < 20; ++index) {
        stream.launch(table);
        stream.drain();
    }
    stream.capturing = true;
    stream.calls_on_events = 0;
    for (int index = 0; index < 200; ++index) {
        const SimulatedLaunch captured = stream.launch(table);
        ASSERT_EQ(captured.block, progress.best.block);
        ASSERT_FALSE(captured.settled);
    }
    EXPECT_EQ(stream.calls_on_events, 0);
}

TEST_F(Tuning, TryingStopsOnceItHasCostTooMuch) {
    SimulatedStream cliff(2, {4096, 4096}, [](const Dim3& grid, const Dim3& block) {
        return block == Dim3{32, 32} && grid == Dim3{128, 128} ? 100 : 600;
    });
    const auto launches = cliff.settle(table);
    double lost_us = 0;
    for (const SimulatedLaunch& launch : launches) {
        lost_us += cliff.time_us(launch) - 100;
    }
    EXPECT_GT(lost_us, 0);
    EXPECT_LE(lost_us, 100 * ShapeSearch::max_lost_launches + 500);
    EXPECT_TRUE(launches.back().same_shape(launches.front()));
}

TEST_F(Tuning, WithoutEventsALoopSettlesOnItsFirstShape) {
    stream.events_fail = true;
    const auto launches = stream.settle(table);
    EXPECT_TRUE(launches.back().settled && launches.back().same_shape(launches.front()));
}

TEST_F(Tuning, ARefusedLaunchIsNeverTimedAsIfItRan) {
    for (int index = 0; index < 30; ++index) {
        stream.refuses_launches = index % 7 == 3;
        stream.launch(table);
        stream.drain();
    }
    stream.refuses_launches = false;
    EXPECT_LT(stream.time_us(stream.settle(table).back()), 103);
}

TEST_F(Tuning, SizesOfOneClassShareTheirTuningAndOthersDoNot) {
    const Dim3 block = stream.settle(table).back().block;
    stream.call.extents[0] = (1 << 23) + 1;
    const SimulatedLaunch smaller = stream.launch(table);
    EXPECT_TRUE(smaller.settled && smaller.block == block);
    stream.call.extents[0] = 1 << 23;
    EXPECT_FALSE(stream.launch(table).settled);
}

TEST_F(Tuning, EachDeviceNameAndKernelIsTunedApart) {
    stream.settle(table);
    stream.call.device = 1;
    EXPECT_GT(stream.settle(table).size(), 1);
    stream.call.name = "other";
    EXPECT_GT(stream.settle(table).size(), 1);
    stream.call.kernel = this;
    EXPECT_GT(stream.settle(table).size(), 1);
}

TEST_F(Tuning, AFrozenLoopKeepsOneShapeAndTimesNothing) {
    on_open = [](TunedLoop& loop) { loop.freeze(); };
    const SimulatedLaunch first = stream.launch(table);
    EXPECT_FALSE(opened->adopt({{{64}}, 90, true}));
    EXPECT_TRUE(first.settled && stream.launch(table).same_shape(first));
    EXPECT_EQ(stream.calls_on_events, 0);
}

TEST_F(Tuning, AShapeThatArrivesInMidTuningEndsItUnlessItDoesNotFit) {
    for (int index = 0; index < 5; ++index) {
        stream.launch(table);
    }
    for (const Dim3 block : {Dim3{2048}, Dim3{50}, Dim3{32, 2}, Dim3{0}, Dim3{-32, -1}}) {
        EXPECT_FALSE(opened->adopt({{block}, 90, true})) << to_string(block);
    }
    EXPECT_TRUE(opened->adopt({{{96}, 1, 4}, 90, true}));
    const SimulatedLaunch next = stream.launch(table);
    EXPECT_TRUE(next.settled && next.block == Dim3{96} && next.grid == Dim3{400});
    stream.drain();
}

TEST_F(Tuning, ShortRunsAddUpToASettledLoop) {
    SimulatedLaunch last;
    int runs = 0;
    for (; !last.settled && runs < 20; ++runs) {
        const std::string name = std::to_string(runs);
        stream.call.name = name.c_str();
        on_open = [&](TunedLoop& loop) { loop.adopt(LoopProgress(progress)); };
        for (int index = 0; index < 12; ++index) {
            last = stream.launch(table);
            stream.drain();
        }
        const LoopProgress at_exit = progress;
        stream.settle(table);  // Frees the events.
        progress = at_exit;
    }
    stream.call.name = "loop";
    EXPECT_LT(runs, 12);
    EXPECT_LT(stream.time_us(last), 103);
}

TEST_F(Tuning, ThreadsWithStreamsOfTheirOwnAgreeOnOneShape) {
    std::deque<SimulatedStream> streams;
    std::vector<SimulatedLaunch> lasts(6);
    {
        std::vector<std::jthread> threads;
        for (SimulatedLaunch& last : lasts) {
            SimulatedStream& own = streams.emplace_back(1, Dim3{1 << 24}, valley({128}, 6400));
            threads.emplace_back([&] {
                while (!(last = own.settle(table).back()).settled) {
                    std::this_thread::yield();
                }
            });
        }
    }
    for (const SimulatedLaunch& last : lasts) {
        EXPECT_TRUE(last.same_shape(lasts.front()));
        EXPECT_LT(stream.time_us(last), 103);
    }
}

TEST_F(Tuning, AFullTableStillLaunches) {
    stream.call.extents[0] = 1;
    for (std::size_t index = 0; index < LoopTable::capacity; ++index) {
        stream.call.device = static_cast<int>(index);
        ASSERT_FALSE(stream.launch(table).settled);
    }
    stream.call.extents[0] = 5000;
    const SimulatedLaunch beyond = stream.launch(table);
    EXPECT_TRUE(beyond.settled && beyond.block == Dim3{1024} && beyond.grid == Dim3{5});
}

TEST_F(Tuning, ALoopThatCannotLaunchSaysWhy) {
    SimulatedStream broken(3, {1, 1, 1 << 23}, valley({32}, 1));
    const auto launch = [&] { broken.launch(table); };
    broken.call.kind = WARPFIT_LOOP_COVER;
    EXPECT_THAT(launch, ThrowsMessage<InputError>(HasSubstr("a thread for each index")));
    broken.call.shared_bytes = 200000;
    EXPECT_THAT(launch, ThrowsMessage<InputError>(HasSubstr("less shared memory")));
    broken.traits.sm_count = 0;
    EXPECT_THAT(launch, ThrowsMessage<Failure>(HasSubstr("no kernel image")));
}

}  // namespace
}  // namespace warpfit::testing
