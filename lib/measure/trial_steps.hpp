#pragma once

#include <string>
#include <vector>

#include "core/trial.hpp"

/// What goes into and comes out of each step of a TrialRunner.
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

}  // namespace warpfit
