#pragma once

#include <functional>
#include <string>
#include <vector>

#include "baseline/outcome.hpp"

/// When a kernel counts as worse than its baseline. A false alarm stops a team's work, so each rule
/// gives the kernel the benefit of the doubt.
namespace warpfit {

/// One config, timed for a while by one process. A round is the median of a few runs.
struct TimingSession {
    double median_us = 0;   ///< Of the rounds.
    double fastest_us = 0;  ///< The fastest round, which noise can only have made longer.
    bool contended = false;
};

/// Times the config again: each call after the first in a new process, and for longer if asked.
using TimeAgain = std::function<TimingSession(bool at_length)>;

bool same_timing(const BaselineTime& a, const BaselineTime& b);

/// The least noise that is assumed of a class of device, as a fraction.
double least_noise(const std::string& device);

/// The longest time that noise explains.
double noise_limit_us(const BaselineTime& time, const std::string& device);

/// Fills in `time_us` and `noise` from several sessions.
BaselineTime time_for_baseline(BaselineTime how, const std::string& device, const TimeAgain& time);

/// The kernel is slower only if in each of several sessions even the fastest round is beyond the
/// noise and then beyond `max_slowdown`, a fraction. `found.time` says how the sessions are timed,
/// and gets the best one's median. The case must have an expected time.
void judge_time(CheckCase& checked, double max_slowdown, const TimeAgain& time);

/// Compares `found.resources` with the baseline's. A sweep may pick another of two tied configs, so
/// a loss counts only if the baseline's own config, where it still runs, shows it too.
void judge_resources(CheckCase& checked, const std::optional<ResourceUse>& of_expected_config);

/// A baseline that covers none of the cases would let anything pass, so then they all fail.
/// Otherwise those that it lacks get a note.
void judge_coverage(std::vector<CheckCase>& cases);

}  // namespace warpfit
