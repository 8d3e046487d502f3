#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/sweep.hpp"
#include "optimize/outcome.hpp"
#include "optimize/program_kernels.hpp"
#include "optimize/whole_run.hpp"
#include "store/store.hpp"

namespace warpfit {

struct OptimizeRequest {
    WholeProgram program;
    std::string kernel;            ///< Part of a name; if empty, those of 95% of the GPU time.
    std::optional<double> time_s;  ///< For all kernels together, and the closing runs.
    double tolerance = 0;
};

struct OptimizeProgress {
    std::function<void(const OptimizedKernel&, const SweepProgress&)> on_sweep;
    std::function<void(const std::string&)> announce;  ///< A later step, in a sentence.
};

/// Tunes the chosen kernels one after another, each in a further run of the program, then confirms
/// their winners in whole runs and stores them for `run`. The result has every kernel. Returns
/// promptly after `stop`, having stored only trials.
OptimizedProgram optimize_program(Store& store, const OptimizeRequest& request,
                                  const std::vector<ProgramKernel>& kernels,
                                  const OptimizeProgress& progress, const std::stop_token& stop);

}  // namespace warpfit
