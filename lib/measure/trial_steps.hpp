#pragma once

#include <string>
#include <vector>

#include "backend/compiler.hpp"
#include "core/trial.hpp"

namespace warpfit {

struct Problem {
    Size size;
    CacheMode cache = CacheMode::warm;

    bool operator==(const Problem&) const = default;
};

struct Selection {
    Trial trial;  ///< With launch, resources and blocks_per_sm; `ok` if it can launch.
    bool signature_fits = true;
    int suggested_block = 0;     ///< By the occupancy API; 0 if there is none.
    bool has_reference = false;  ///< Its output can be checked without adopting any.
    /// It is unlaunchable by the driver's word, which may change, and not by a known limit.
    bool refused_by_driver = false;
};

struct Verification {
    TrialStatus status = TrialStatus::ok;
    std::string reason;
    double time_us = 0;
    std::vector<std::string> unchanged;  ///< When adopting: the outputs that prove nothing.
};

struct Samples {
    std::vector<double> times_us;
    bool contended = false;
};

/// Runs configs on one device, a step at a time. What a config does wrong is a value. A Failure
/// means that the device has faulted.
class TrialSteps {
public:
    virtual ~TrialSteps() = default;

    /// Fills the arguments for a size, in place of the last.
    virtual void prepare(const Problem& problem) = 0;
    /// Makes this the config that the next two run, unless it cannot launch.
    virtual Selection select(const Config& config, const Compiled& compiled) = 0;
    /// Runs it once and checks the output. With `adopt`, outputs that have no reference yet take it
    /// from this run.
    virtual Verification verify(bool adopt) = 0;
    /// Times `count` runs.
    virtual Samples sample(int count) = 0;
};

}  // namespace warpfit
