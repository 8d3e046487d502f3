#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/device.hpp"
#include "core/strategy.hpp"
#include "core/trial.hpp"

namespace warpfit {

/// What a user asks of a sweep.
struct SweepRequest {
    std::string device;       ///< An id or a class key; empty for the default device.
    std::vector<Size> sizes;  ///< Axes that are left out, or no sizes at all, mean the spec's.
    /// Configs to try at each size. Those that are already stored count.
    std::optional<std::int64_t> budget;
    std::optional<double> time_s;  ///< Bounds the search, over all sizes.
    double timeout_s = 10;         ///< Bounds one run of a kernel.
    Strategy strategy = Strategy::guided;
    std::optional<std::uint64_t> seed;
    std::optional<CacheMode> cache;  ///< Overrides the spec's.
    std::optional<Timer> timer;      ///< By default the best that works.
    Objective objective = Objective::time;
    bool counters = false;      ///< Read hardware counters for the finalists.
    bool retry_failed = false;  ///< Try every config again whose stored trial is a failure.
    /// Tries only the default and one of `shard_count` equal parts of the space.
    int shard = 0;
    int shard_count = 1;
    std::vector<Config> finalists;  ///< Stored configs that are timed again whatever their rank.

    bool operator==(const SweepRequest&) const = default;
};

enum class SweepPhase {
    waiting,     ///< For another sweep to release the device.
    compiling,   ///< The only phase of a dry run.
    searching,   ///< Each config is checked and timed once.
    confirming,  ///< The leading configs are timed again, side by side.
};

std::string_view to_string(SweepPhase phase);
SweepPhase parse_sweep_phase(std::string_view name);

struct SweepProgress {
    SweepPhase phase = SweepPhase::waiting;
    Size size;
    int size_index = 0;
    int size_count = 1;
    std::int64_t tried = 0;
    std::int64_t planned = 0;  ///< An upper bound where the search stops by itself.
    std::optional<double> seconds_left;
    std::optional<Trial> best;
    std::vector<std::string> notes;  ///< Those of the result, so far.
};

/// The outcome at one size.
struct SizeResult {
    SeriesKey key;
    std::optional<Verdict> verdict;  ///< None if the sweep was stopped or nothing worked.
    Config baseline;
    std::vector<Trial> trials;  ///< All of the series, resumed ones too, in the order tried.
};

struct SweepResult {
    std::string kernel;
    DeviceInfo device;
    std::vector<SizeResult> results;
    std::vector<std::string> notes;  ///< Whatever the user should know, as sentences.
    bool stopped = false;            ///< It was cancelled; the same request resumes it.
    std::string error;               ///< Why a size has no winner, if one has none.
};

}  // namespace warpfit
