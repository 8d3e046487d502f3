#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/trial.hpp"
#include "optimize/changes.hpp"
#include "substitute/substitute.hpp"

namespace warpfit {

/// A smaller gain than this does not count.
inline constexpr double least_gain = 0.02;

/// A config of a sweep's finals, ready for `run`.
struct Finalist {
    Config config;
    Substitute substitute;
};

struct OptimizedKernel {
    std::string symbol;
    double share = 0;  ///< Of the program's GPU time.
    bool chosen = false;
    bool launches_vary = false;  ///< In their shape or their arguments.

    std::string series_name;          ///< Its name in the store; empty if it was not tuned.
    std::optional<SeriesKey> series;  ///< None unless its sweep reached a verdict.
    std::vector<Finalist> finalists;  ///< With a `config`, that one comes first.
    double tuned_launch_gain = 1;     ///< The original's time over the winner's at that one launch.
    bool contended = false;           ///< Another process had the GPU open during the finals.

    std::optional<Config> config;  ///< None unless it gains.
    double gain = 1;               ///< Of all its launches, in whole runs of the program.
    std::vector<Change> changes;
    std::string reason;  ///< Why it does not gain.

    /// Withdraws the winner.
    void keep_original(std::string why) {
        config.reset();
        gain = 1;
        changes.clear();
        reason = std::move(why);
    }
};

/// Medians of whole runs of a program, alternately with and without its variants.
struct ProgramTiming {
    int pairs = 0;
    double original_gpu_us = 0;  ///< The sum of all kernels' times.
    double optimized_gpu_us = 0;
    double original_wall_us = 0;
    double optimized_wall_us = 0;
};

struct OptimizedProgram {
    std::vector<OptimizedKernel> kernels;
    std::optional<ProgramTiming> timing;  ///< None unless a kernel gains.

    /// Of GPU time.
    double gain() const { return timing ? timing->original_gpu_us / timing->optimized_gpu_us : 1; }
};

}  // namespace warpfit
