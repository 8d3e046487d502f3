#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "tune/running/device_runner.hpp"
#include "tune/sweep_hooks.hpp"
#include "tune/sweep_storage.hpp"
#include "tune/trial_set.hpp"

namespace warpfit {

/// What all sizes of a sweep share.
struct SweepContext {
    const Spec& spec;
    const SweepRequest& request;
    const std::vector<Size>& sizes;
    const WorkerCommand& worker_command;
    const SweepHooks& hooks;
    CompilePool& compilers;
    std::vector<std::unique_ptr<DeviceRunner>> runners;  ///< On identical devices.
    SweepStorage& storage;
    const Stopwatch& clock;  ///< Since the sweep got its device.
    std::function<void(const std::string&)> note;
    std::function<void(SweepProgress)> report;

    DeviceRunner& first_runner() const { return *runners.front(); }
    /// With the compiler's version, if the default config has been compiled.
    DeviceInfo device() const {
        DeviceInfo device = first_runner().device();
        device.compiler_version = compilers.compile(spec.default_config).get().compiler_version;
        return device;
    }
};

/// The state of a sweep at one size.
struct SizeSweep {
    SeriesKey key;
    Problem problem;
    TrialSet trial_set;
    std::optional<Config> incumbent;  ///< The winner that is being served.
    std::vector<Config> to_retry;     ///< Their stored failures are left out of `trial_set`.
    std::vector<Config> compiling;    ///< The search's last configs, which the finals do not await.
    std::optional<Config> occupancy_pick;
    std::optional<Verdict> verdict;
    std::vector<std::string> check_notes;  ///< What the check of outputs cannot show at this size.
    /// The sweep's notes that came up at this size, or before any.
    std::vector<std::string> notes;
};

}  // namespace warpfit
