#include "check/retimer.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"
#include "measure/data_file.hpp"
#include "measure/statistics.hpp"
#include "tune/free_devices.hpp"
#include "tune/preconditions.hpp"
#include "worker/devices.hpp"

namespace warpfit {
namespace {

constexpr double short_session_s = 0.1;
/// Long enough for a GPU's clocks to rise, and for others' load on a CPU to show.
constexpr double long_session_s = 0.6;
constexpr std::size_t least_session_rounds = 5;
constexpr double round_us = 2000;

}  // namespace

Retimer::Retimer(const Spec& spec, Worker worker, const std::vector<DeviceInfo>& devices,
                 std::optional<Timer> timer, std::stop_token stop)
    : spec_(spec), stop_(std::move(stop)) {
    request_.timer = timer;
    check_linked_files(spec);
    LockedDevices locked = lock_free_devices(devices, stop_, [] {});
    lock_ = std::move(locked.locks.front());
    device_ = locked.devices.front();
    compilers_ =
        std::make_unique<CompilePool>(spec, target_of(device_), toolchain_of(device_), stop_);
    compilers_->compile(spec.default_config);
    compilers_->checker();
    runner_ = std::make_unique<DeviceRunner>(std::move(worker), device_, spec_, request_,
                                             *compilers_, stop_);
}

Trial Retimer::describe(const Problem& problem, const Config& config) {
    check_size(spec_, problem.size, device_);
    runner_->prepare(problem);
    return runner_->attempt(config, [](Trial&) {});
}

TimingSession Retimer::time(const Problem& problem, const Config& config, bool at_length) {
    runner_->prepare(problem);
    std::vector<double> rounds_us;
    const Trial trial = runner_->attempt(config, [&](Trial& running) {
        rounds_us.clear();
        const double each_us = runner_->verify(running);
        const int runs = static_cast<int>(std::clamp(round_us / each_us, 1.0, 9.0));
        const Stopwatch clock;
        while (running.status == TrialStatus::ok &&
               (rounds_us.size() < least_session_rounds ||
                clock.seconds() < (at_length ? long_session_s : short_session_s))) {
            rounds_us.push_back(summarise(runner_->sample(running, runs, each_us)).time_us);
        }
    });
    if (trial.status != TrialStatus::ok) {
        throw ConfigFailed(trial);
    }
    return {summarise(rounds_us).time_us, std::ranges::min(rounds_us), trial.contended};
}

void Retimer::restart() {
    const Timer before = timer();
    runner_.reset();
    runner_ = std::make_unique<DeviceRunner>(Worker(WorkerCommand{}, stop_), device_, spec_,
                                             request_, *compilers_, stop_);
    if (timer() != before) {
        throw MachineFault("the timer changed between two runs: " + runner_->timer().note);
    }
}

}  // namespace warpfit
