#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/config.hpp"
#include "core/launch.hpp"

namespace warpfit {

/// `pruned` is a config whose output was right, but which lost so clearly that timing stopped
/// after a sample or two.
enum class TrialStatus {
    ok,
    pruned,
    compile_failed,
    unlaunchable,
    wrong_output,
    crashed,
    timed_out
};

/// Times from different timers, or different cache modes, are never ranked against each other.
/// `host` is the clock around a whole sequence of launches, with the waits between them.
enum class Timer { cupti, events, imported, host };
enum class CacheMode { warm, cold };
/// What a sweep's winner has the least of.
enum class Objective { time, energy };

/// Whether a config also gave the right output at an awkward size, one that no usual tile divides.
/// Only a config that did is served for sizes other than its own.
enum class AwkwardCheck { not_run, passed, failed };

std::string_view to_string(TrialStatus status);
std::string_view to_string(Timer timer);
std::string_view to_string(CacheMode mode);
std::string_view to_string(Objective objective);
std::string_view to_string(AwkwardCheck check);
TrialStatus parse_trial_status(std::string_view name);
Timer parse_timer(std::string_view name);
CacheMode parse_cache_mode(std::string_view name);
Objective parse_objective(std::string_view name);
AwkwardCheck parse_awkward_check(std::string_view name);

/// A median and its 95% confidence interval.
struct Timing {
    double time_us = 0;
    double low_us = 0;
    double high_us = 0;
    int samples = 0;

    bool operator==(const Timing&) const = default;
};

/// What happened when one config was tried at one size.
struct Trial {
    Config config;
    TrialStatus status = TrialStatus::ok;
    std::string reason;  ///< Why it is not ok; a compiler's log for compile_failed.
    Timing timing;
    /// `timing` holds only samples from the shuffled rounds at the end of the latest sweep.
    bool finalist = false;
    bool tied = false;       ///< Those rounds could not tell it from the winner.
    bool contended = false;  ///< Another process was using the device.
    AwkwardCheck awkward = AwkwardCheck::not_run;
    /// Its time at other sizes, such as the awkward one, from a few runs at each.
    std::map<Size, double> probes_us;

    Launch launch;
    KernelResources resources;
    int blocks_per_sm = 0;
    double occupancy = 0;  ///< From 0 to 1; 0 where the device has no such notion.
    std::vector<std::string> limiters;

    std::string binary_hash;  ///< Names the compiled variant; empty if there is none.
    double compile_ms = 0;    ///< 0 if the variant was already there.
    double elapsed_s = 0;     ///< From the start of its sweep to the end of this trial.
    /// What was measured besides time, by name: hardware counters, and `energy_uj` for one run.
    std::map<std::string, double> metrics;
    std::string driver_version;
    std::string compiler_version;
    double timeout_s = 0;  ///< The limit that a `timed_out` trial ran into; 0 if it is not known.

    bool timed() const { return status == TrialStatus::ok || status == TrialStatus::pruned; }
    bool operator==(const Trial&) const = default;
};

/// Names a set of trials that can be ranked against each other.
struct SeriesKey {
    std::string kernel_hash;
    std::string device_key;
    Size size;
    Objective objective = Objective::time;
    Timer timer = Timer::events;
    CacheMode cache = CacheMode::warm;
    std::string data;  ///< A hash of the files of this size's data set; empty if it has none.

    bool operator==(const SeriesKey&) const = default;
};

/// What a finished sweep concluded. Each config has a trial in the series.
struct Verdict {
    Config winner;
    Config baseline;                       ///< The spec's default.
    std::optional<Config> occupancy_pick;  ///< The block size that the occupancy API suggests.
    std::vector<std::string> notes;        ///< Sentences that every report of it should show.

    bool operator==(const Verdict&) const = default;
};

}  // namespace warpfit
