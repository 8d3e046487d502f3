#include "worker/worker.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "support/real_workers.hpp"
#include "worker/device_lock.hpp"
#include "worker/devices.hpp"
#include "worker/machine_faults.hpp"

namespace warpfit {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Workers : public testing::WithRealWorkers {
protected:
    /// What a call throws after its worker was sent a signal.
    WorkerLost loss_after(int signal) {
        Worker worker(command);
        worker.check_host();
        kill(latest_worker(), signal);
        try {
            worker.compile(request(std::string(8 << 20, ' ')));  // More than a socket holds.
        } catch (const WorkerLost& lost) {
            return lost;
        }
        throw std::logic_error("the worker answered");
    }

    CompileRequest request(const std::string& source) const {
        return {
            .target = target_of(device), .file = "k.cl", .files = {{"k.cl", source}}, .entry = "k"};
    }
};

TEST_F(Workers, AWorkerReturnsABinaryOrTheCompilersLog) {
    Worker worker(command);
    const Compiled good = worker.compile(request("__kernel void k(__global int* y) { *y = 1; }"));
    ASSERT_TRUE(good.variant) << good.log;
    EXPECT_THAT(good.parameter_types.value(), ::testing::ElementsAre("int*"));
    const Compiled bad = worker.compile(request("#error not today"));
    EXPECT_FALSE(bad.variant);
    EXPECT_THAT(bad.log, HasSubstr("not today"));
}

TEST_F(Workers, AKillOrAStopIsToldFromACrash) {
    for (const int signal : {SIGKILL, SIGTERM, SIGHUP, SIGSTOP}) {
        EXPECT_EQ(loss_after(signal).cause(), WorkerLost::Cause::killed) << strsignal(signal);
    }
    EXPECT_EQ(loss_after(SIGILL).cause(), WorkerLost::Cause::crashed);
}

TEST_F(Workers, ACrashComesWithItsLastWordsWhichMayBlameTheMachine) {
    const auto loss_saying = [&](const std::string& words) -> Failure {
        before_each_worker("echo '" + words + "' >&2; exit 3");
        try {
            Worker(command).check_host();
        } catch (const WorkerLost& lost) {
            return lost;
        }
        throw std::logic_error("the worker answered");
    };
    const Failure plain = loss_saying("assertion failed");
    EXPECT_STREQ(plain.what(), "the worker process exited with status 3\nassertion failed");
    EXPECT_EQ(machine_cause(plain), std::nullopt);
    EXPECT_THAT(machine_cause(loss_saying("ld: No space left on device")).value(),
                HasSubstr("a disk is full"));
}

TEST_F(Workers, AWorkerKnowsWhenItHasNoMemoryToSpare) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer cannot run under a limit on addresses";
#endif
    Worker worker(command);
    worker.check_host();
    const rlimit little{200 << 20, 200 << 20};
    ASSERT_EQ(prlimit(latest_worker(), RLIMIT_AS, &little, nullptr), 0);
    EXPECT_THAT([&] { worker.check_host(); },
                ThrowsMessage<MachineFault>(HasSubstr("memory is short")));
}

TEST_F(Workers, ACompilerThatRunsOutOfMemoryEndsItsWorkerAndIsNotBlamed) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer cannot run under a limit on addresses";
#endif
    Worker worker(command);
    ASSERT_FALSE(worker.compile(request("#error only to start the compiler")).variant);
    const rlimit none_to_spare{1 << 20, 1 << 20};
    ASSERT_EQ(prlimit(latest_worker(), RLIMIT_AS, &none_to_spare, nullptr), 0);
    try {
        worker.compile(request(std::string(64 << 20, ' ')));
        FAIL() << "it compiled with no memory";
    } catch (const WorkerLost& lost) {
        EXPECT_THAT(machine_cause(lost).value_or(lost.what()),
                    HasSubstr("(Cannot allocate memory)"));
    }
}

TEST_F(Workers, AStopEndsACallAndItsProcess) {
    before_each_worker("exec sleep 600");
    std::stop_source stop;
    {
        Worker worker(command, stop.get_token());
        const std::jthread stopper([&] {
            while (workers_started() == 0) {
                std::this_thread::sleep_for(std::chrono::milliseconds(5));
            }
            stop.request_stop();
        });
        EXPECT_THROW(worker.check_host(), Stopped);
    }
    EXPECT_EQ(kill(latest_worker(), 0), -1);
}

TEST_F(Workers, AProgramThatCannotStartIsAFaultOfTheMachine) {
    EXPECT_THAT([&] { Worker({folder.path() / "absent"}); },
                ThrowsMessage<MachineFault>(HasSubstr("cannot start a worker")));
}

TEST_F(Workers, ADeviceIsLockedByOneAtATime) {
    auto lock = try_lock_device(device);
    ASSERT_TRUE(lock);
    EXPECT_FALSE(try_lock_device(device));
    lock.reset();
    EXPECT_TRUE(try_lock_device(device));
}

}  // namespace
}  // namespace warpfit
