#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "tune/ledger.hpp"
#include "tune/rig.hpp"
#include "tune/sweep_log.hpp"

namespace warpfit {

/// What all sizes of a sweep share.
struct Apparatus {
    const Spec& spec;
    const SweepRequest& request;
    CompilePool& compilers;
    std::vector<std::unique_ptr<Rig>> rigs;  ///< On identical devices.
    SweepLog& log;
    const Stopwatch& clock;  ///< Since the sweep got its device.
    std::function<void(const std::string&)> note;
    std::function<void(SweepProgress)> report;

    Rig& first_rig() const { return *rigs.front(); }
    /// With the compiler's version, if the default config has been compiled.
    DeviceInfo device() const {
        DeviceInfo device = first_rig().device();
        device.compiler_version = compilers.compile(spec.default_config).get().compiler_version;
        return device;
    }
};

/// The state of a sweep at one size.
struct SizeSweep {
    SeriesKey key;
    Setting setting;
    Ledger ledger;
    std::optional<Config> incumbent;  ///< The winner that is being served.
    std::optional<Config> occupancy_pick;
    std::optional<Verdict> verdict;
};

}  // namespace warpfit
