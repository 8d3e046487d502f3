#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/sweep.hpp"
#include "optimize/changes.hpp"
#include "optimize/program_kernels.hpp"
#include "store/store.hpp"

namespace warpfit {

struct OptimizeRequest {
    ProgramRun program;
    double program_s = 0;          ///< How long one whole run of it took.
    std::string kernel;            ///< Part of a name; if empty, those of 95% of the GPU time.
    std::optional<double> time_s;  ///< For all kernels together.
    double tolerance = 0;
};

struct OptimizedKernel {
    std::string symbol;
    double share = 0;  ///< Of the program's GPU time.
    bool chosen = false;
    std::string series_name;       ///< Its name in the store; empty if it was not tuned.
    double gain = 1;               ///< The original's time over the winner's, at the tuned launch.
    Launch launch;                 ///< The one that was tuned...
    double launch_share = 0;       ///< ...and the share of all launches of its shape.
    std::optional<Config> config;  ///< None unless it gains.
    std::vector<Change> changes;
    std::string reason;  ///< Why it does not gain.
};

using OptimizeProgress = std::function<void(const OptimizedKernel&, const SweepProgress&)>;

/// Tunes the chosen kernels one after another, each in a further run of the program, and stores
/// their trials. The result has every kernel. Returns promptly after `stop`.
std::vector<OptimizedKernel> optimize_kernels(Store& store, const OptimizeRequest& request,
                                              const std::vector<ProgramKernel>& kernels,
                                              const OptimizeProgress& on_progress,
                                              const std::stop_token& stop);

/// The program's GPU time over what it would be if every launch of a tuned shape gained as the
/// tuned one did, and no other launch gained.
double overall_gain(const std::vector<OptimizedKernel>& kernels);

}  // namespace warpfit
