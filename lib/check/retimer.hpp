#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "base/files.hpp"
#include "baseline/regression.hpp"
#include "tune/running/device_runner.hpp"

namespace warpfit {

/// A config failed while it was being timed. `trial` says how.
class ConfigFailed : public Failure {
public:
    explicit ConfigFailed(Trial failed) : Failure(failed.reason), trial(std::move(failed)) {}

    Trial trial;
};

/// Runs single configs of a spec on one of this machine's devices, as a sweep would, and stores
/// nothing. Its members may throw Stopped, and NoReference where the default config fails.
class Retimer {
public:
    /// Waits until one of `devices`, which are of one class, is free of sweeps, and holds it.
    /// `worker` may have listed devices, but done nothing else.
    Retimer(const Spec& spec, Worker worker, const std::vector<DeviceInfo>& devices,
            std::optional<Timer> timer, std::stop_token stop);

    Timer timer() const { return runner_->timer().timer; }

    /// The config's launch and resources, without running it.
    Trial describe(const Problem& problem, const Config& config);

    /// Checks the config's output, and times it. Throws ConfigFailed.
    TimingSession time(const Problem& problem, const Config& config, bool at_length);

    /// Goes on in a new process, with arrays at other addresses and the device idle in between.
    void restart();

private:
    const Spec& spec_;
    SweepRequest request_;
    std::stop_token stop_;
    Descriptor lock_;  ///< Before the runner, so that it outlives the worker.
    DeviceInfo device_;
    std::unique_ptr<CompilePool> compilers_;
    std::unique_ptr<DeviceRunner> runner_;
};

}  // namespace warpfit
