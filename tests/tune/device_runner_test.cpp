#include "tune/running/device_runner.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "support/real_workers.hpp"
#include "worker/devices.hpp"

namespace warpfit {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class RunningOnADevice : public testing::WithRealWorkers {
protected:
    void open(const std::string& body = doubling, double timeout_s = 60) {
        spec = kernel(body);
        pool.emplace(spec, target_of(device), "", std::stop_token(), command);
        Worker worker(command);
        runner.emplace(std::move(worker), device, spec, SweepRequest{.timeout_s = timeout_s}, *pool,
                       std::stop_token());
        runner->prepare({spec.sizes});
    }

    /// Checks a good config, with `trouble` just before each of its first `times` runs.
    Trial check_despite(int times, const std::function<void()>& trouble) {
        runs = 0;
        return runner->attempt(config(128), [&](Trial& trial) {
            if (runs++ < times) {
                trouble();
            }
            runner->verify(trial);
        });
    }

    std::function<void()> signalling(int signal) {
        return [this, signal] { kill(latest_worker(), signal); };
    }

    Spec spec;
    std::optional<CompilePool> pool;
    std::optional<DeviceRunner> runner;
    int runs = 0;
};

/// No library of a worker handles it, and it is not known to come from outside.
constexpr int crash = SIGVTALRM;

TEST_F(RunningOnADevice, OneCrashIsNoVerdictButASecondIs) {
    open();
    EXPECT_EQ(check_despite(1, signalling(crash)).status, TrialStatus::ok);
    EXPECT_EQ(runs, 2);
    EXPECT_EQ(check_despite(2, signalling(crash)).status, TrialStatus::crashed);
    EXPECT_EQ(runner->check(config(256)).status, TrialStatus::ok);
}

TEST_F(RunningOnADevice, KillsAreNeverBlamedOnTheConfig) {
    open();
    EXPECT_EQ(check_despite(3, signalling(SIGKILL)).status, TrialStatus::ok);
}

TEST_F(RunningOnADevice, AWorkerThatIsStoppedPastTheTimeoutHasNotTimedOut) {
    open("for (int j = 0; bx == 128 && j < 200000; ++j) ((volatile __global float*)y)[i] = 0;" +
             std::string(doubling),
         3);
    std::vector<std::jthread> stoppers;
    const Trial trial = check_despite(2, [&] {
        stoppers.emplace_back([worker = latest_worker()] {
            std::this_thread::sleep_for(10ms);
            kill(worker, SIGSTOP);
        });
    });
    EXPECT_EQ(trial.status, TrialStatus::ok) << trial.reason;
}

TEST_F(RunningOnADevice, ALostDeviceEndsTheSweepAndBlamesNoConfig) {
    open();
    EXPECT_THROW(check_despite(1,
                               [&] {
                                   before_each_worker("export POCL_DEVICES=none");
                                   kill(latest_worker(), crash);
                               }),
                 Failure);
    before_each_worker("");
    EXPECT_EQ(runner->check(config(128)).status, TrialStatus::ok);
}

TEST_F(RunningOnADevice, ATimeFromAClockThatJumpedIsTakenAgain) {
    if (device.compiler_version.find("PoCL") == std::string::npos &&
        device.device_class.model.find("cpu-") != 0) {
        GTEST_SKIP() << "only PoCL's clock can be made to jump";
    }
    before_each_worker("export LD_PRELOAD='" JUMPING_CLOCK
                       "' CLOCK_JUMPS_WHILE=\"$here/jump\"\n"
                       "export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0\n"
                       "rm -f \"$here/jump\"");
    open();
    std::vector<double> times_us;
    const Trial trial = runner->attempt(config(128), [&](Trial& running) {
        if (runs++ < 2) {
            folder.write("jump", "");
        }
        times_us = runner->sample(running, 3, 1);
    });
    EXPECT_EQ(trial.status, TrialStatus::ok);
    EXPECT_EQ(runs, 3);
    EXPECT_THAT(times_us, ::testing::Each(::testing::Lt(3600e6)));
}

TEST_F(RunningOnADevice, AFaultOfTheMachineThatLastsIsGivenAsTheCause) {
    open();
    EXPECT_THAT([&] { check_despite(100, [] { throw MachineFault("the timer is lost"); }); },
                ThrowsMessage<MachineFault>(HasSubstr("the timer is lost")));
}

TEST_F(RunningOnADevice, AWorkerThatFailsToOpenIsReplaced) {
    open();
    before_each_worker("[ -e \"$here/failed\" ] || { touch \"$here/failed\"; exit 1; }");
    EXPECT_EQ(check_despite(1, signalling(SIGKILL)).status, TrialStatus::ok);
    EXPECT_TRUE(exists(folder.path() / "failed"));
}

}  // namespace
}  // namespace warpfit
