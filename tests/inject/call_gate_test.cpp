#include "replay/call_gate.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

namespace warpfit::inject {
namespace {

using namespace std::chrono_literals;

TEST(CallGate, NoOtherThreadWritesWhileItIsClosed) {
    CallGate gate(1h);
    std::atomic<long> writes = 0;
    std::vector<std::jthread> others(3);
    for (std::jthread& other : others) {
        other = std::jthread([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                gate.enter();
                std::this_thread::sleep_for(50us);
                ++writes;
                gate.leave();
            }
        });
    }
    for (int round = 0; round < 20; ++round) {
        for (const long earlier = writes; writes == earlier;) {
            std::this_thread::yield();
        }
        gate.enter();
        gate.close();
        const long before = writes;
        std::this_thread::sleep_for(1ms);
        EXPECT_EQ(writes, before);
        EXPECT_TRUE(gate.open());
        gate.leave();
    }
}

TEST(CallGate, LetsAThreadThroughRatherThanHangTheProgramAndSaysSo) {
    CallGate gate(20ms);
    gate.enter();
    gate.close();
    std::thread([&] { gate.enter(); }).join();
    EXPECT_FALSE(gate.open());

    gate.close();  // The other thread never left its call.
    EXPECT_FALSE(gate.open());
}

}  // namespace
}  // namespace warpfit::inject
