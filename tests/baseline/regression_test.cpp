#include "baseline/regression.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace warpfit {
namespace {

const std::string some_gpu = "cuda/sm_90/h100/132";

CheckCase case_against(const BaselineTime& expected) {
    BaselineEntry entry{.kernel = "k", .device = some_gpu};
    entry.time = expected;
    entry.resources = ResourceUse{8, 0.5};
    return {entry, entry};
}

/// Judges sessions with these times against 100 us, 2% noise and 5% allowed, so 107.6 us.
CheckCase judged(std::vector<TimingSession> sessions) {
    CheckCase checked = case_against({100, 0.02, Timer::cupti});
    std::size_t next = 0;
    judge_time(checked, 0.05, [&](bool) { return sessions.at(next++); });
    EXPECT_EQ(next, sessions.size());
    return checked;
}

TEST(Regression, ASlowdownCountsOnlyIfEverySessionsFastestRoundShowsIt) {
    const TimingSession slow{120, 108};
    EXPECT_TRUE(judged({{300, 107}}).failures.empty());
    EXPECT_TRUE(judged({slow, slow, slow, {101, 100}}).failures.empty());
    const CheckCase slower = judged({slow, slow, slow, slow});
    EXPECT_EQ(slower.failures.at(0).cause, FailureCause::slower);
    EXPECT_THAT(slower.failures.at(0).text, ::testing::HasSubstr("1.20x"));
}

TEST(Regression, AnotherProcessExcusesASmallSlowdownButNoLargeOne) {
    const CheckCase small = judged(std::vector(4, TimingSession{150, 150, true}));
    EXPECT_TRUE(small.failures.empty());
    EXPECT_EQ(small.notes.size(), 1);
    EXPECT_EQ(judged(std::vector(4, TimingSession{300, 300, true})).failures.size(), 1);
}

TEST(Regression, TimesOfTwoTimersAreNeverCompared) {
    CheckCase checked = case_against({100, 0.02, Timer::cupti});
    checked.found.time.value().timer = Timer::events;
    judge_time(checked, 0.05, [](bool) { return TimingSession{100, 100}; });
    EXPECT_EQ(checked.failures.at(0).cause, FailureCause::no_baseline);
}

TEST(Regression, SimulatedNoiseRaisesNoAlarmAndHidesNoLargeSlowdown) {
    std::mt19937 random(7);
    std::normal_distribution process(1.0, 0.015);
    std::bernoulli_distribution disturbed(0.05);
    const auto device = [&](double true_us) {
        return [&, true_us](bool) {
            const double time_us = true_us * process(random) * (disturbed(random) ? 1.5 : 1);
            return TimingSession{time_us * 1.005, time_us};
        };
    };
    int alarms = 0;
    int caught = 0;
    for (int run = 0; run < 2000; ++run) {
        CheckCase same =
            case_against(time_for_baseline({.timer = Timer::cupti}, some_gpu, device(100)));
        CheckCase slower = same;
        judge_time(same, 0.05, device(100));
        judge_time(slower, 0.05, device(300));
        alarms += same.failures.empty() ? 0 : 1;
        caught += slower.failures.empty() ? 0 : 1;
    }
    EXPECT_EQ(alarms, 0);
    EXPECT_EQ(caught, 2000);
}

TEST(Regression, AnotherOfTwoTiedConfigsIsNoLoss) {
    const ResourceUse worse{16, 0.25};
    CheckCase checked = case_against({});
    checked.found.resources = worse;
    judge_resources(checked, ResourceUse{8, 0.5});
    EXPECT_TRUE(checked.failures.empty());
    judge_resources(checked, worse);
    EXPECT_EQ(checked.failures.at(0).cause, FailureCause::spills);
    EXPECT_EQ(checked.failures.at(1).cause, FailureCause::occupancy);
}

}  // namespace
}  // namespace warpfit
