#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "live/live_job.hpp"
#include "run/findings.hpp"

namespace warpfit {

/// How a program can be run to its end, with its output discarded.
struct WholeProgram {
    ProgramRun run;  ///< Its variables bring in the profiler.
    std::map<std::string, std::string> substitution_variables;  ///< These bring in `run`.
    int status = 0;                                             ///< How its first run ended,
    double seconds = 0;                                         ///< and after how long.
};

struct KernelTime {
    double time_us = 0;
    std::int64_t launches = 0;
};

struct TimedRun {
    int status = 0;
    double wall_us = 0;
    double gpu_us = 0;
    std::map<std::string, KernelTime> kernels;  ///< By symbol.
};

/// Both of these end a run that takes many times as long as the first did, or at `stop`.

/// Profiles a run, which is under `warpfit run` if there are substitutes.
TimedRun timed_run(const WholeProgram& program, const std::vector<Substitute>& substitutes,
                   const std::stop_token& stop);

/// Has the substitutes checked and timed at launches of all sizes; see inject::Verifier.
std::vector<RunFindings> sampled_run(const WholeProgram& program,
                                     const std::vector<Substitute>& substitutes,
                                     const std::stop_token& stop);

}  // namespace warpfit
