#pragma once

#include <string>

#include "report/summary.hpp"

/// The words that the terminal's report and the web app share.
namespace warpfit {

/// `1.51x`, `a tie` or `same config`. A difference within the noise gets no number.
std::string gain_text(const Gain& gain);
/// `1.40x to 1.62x` or `no interval`; empty for the same config.
std::string gain_range_text(const Gain& gain);
/// Both: `1.51x (1.40x to 1.62x)`.
std::string whole_gain_text(const Gain& gain);

/// `20.1 us to 23.4 us`; empty where there is no interval.
std::string interval_text(const Timing& timing);

/// `NVIDIA H100 (CUDA)`
std::string device_text(const DeviceClass& device);
/// `1a2b3c4d (current)`, `1a2b3c4d (earlier)` or `imported from FILE`.
std::string version_text(const SeriesSummary& summary);
/// What sets a series apart from others at its size: `CUPTI, warm cache`.
std::string timing_text(const SeriesKey& key);
/// What to call a series' `best`: `winner`, `former winner` or `best so far`.
std::string best_label(const SeriesSummary& summary);
/// What applications get and why, as sentences.
std::string serving_text(const Serving& serving);

}  // namespace warpfit
