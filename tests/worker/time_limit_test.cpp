#include "worker/time_limit.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <thread>

namespace warpfit {
namespace {

using namespace std::chrono_literals;

TEST(TimeLimit, ALimitIsReachedAfterItsTime) {
    const Stopwatch clock;
    TimeLimit limit(getpid(), 0.25);
    for (auto wait = limit.next_wait(); wait > 0ms; wait = limit.next_wait()) {
        std::this_thread::sleep_for(wait);
    }
    EXPECT_TRUE(limit.reached());
    EXPECT_GE(clock.seconds(), 0.25);
}

TEST(TimeLimit, TimeInWhichThisProcessDidNotRunIsNotCounted) {
    TimeLimit limit(getpid(), 0.5);
    std::this_thread::sleep_for(700ms);
    EXPECT_GT(limit.next_wait(), 0ms);
    EXPECT_FALSE(limit.reached());
}

}  // namespace
}  // namespace warpfit
