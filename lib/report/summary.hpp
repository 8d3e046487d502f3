#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.hpp"

namespace warpfit {

/// How many times faster one config is than another.
struct Gain {
    double ratio = 1;
    /// The least and the most that the two times' intervals allow.
    double low = 1;
    double high = 1;
    /// Whether the measurements tell the two apart; unknown for times without intervals.
    std::optional<bool> significant;
    bool same_config = false;
};

bool has_interval(const Timing& timing);

/// Of any two trials, by their intervals alone. Nothing unless both were timed.
std::optional<Gain> gain_between(const std::optional<Trial>& faster,
                                 const std::optional<Trial>& slower);
/// The same for two trials of one series, which may be the same one.
std::optional<Gain> gain_in_series(const std::optional<Trial>& faster,
                                   const std::optional<Trial>& slower);
/// The same for a series' winner, of which the finals have decided what ties with it.
std::optional<Gain> gain(const std::optional<Trial>& winner, const std::optional<Trial>& rival);

/// What applications get at a series' size and device.
struct Serving {
    std::optional<Config> config;  ///< None if there is no plan.
    std::optional<Trial> trial;    ///< That config's, if the series has one.
    bool pinned = false;
    bool is_winner = false;
    bool winner_excluded = false;  ///< The spec has been edited so that the winner is ruled out.
    std::string why;               ///< Sentences; empty if the winner is served because it won.
};

/// What can be said of a series without reading all its trials.
struct SeriesSummary {
    Series series;
    DeviceClass device;
    bool current = true;  ///< It is of the kernel's current version, and no draft.
    bool draft = false;   ///< Its version is a draft, or it is a draft series.
    std::string stale;    ///< Why it should be swept again, as a sentence; empty if it need not.
    /// The verdict's winner or, before there is one, the fastest trial so far.
    std::optional<Trial> best;
    std::optional<Trial> baseline;
    std::optional<Trial> occupancy_pick;
    std::optional<Serving> serving;  ///< Set by add_serving().

    bool imported() const { return series.key.timer == Timer::imported; }
};

/// The series that have trials, of all versions of a kernel: the current version first, and within
/// a version the most recently concluded. Drafts come last.
std::vector<SeriesSummary> summarize(Store& store, const std::string& kernel);

/// Whether times of the two may be ranked against each other.
bool same_timing(const SeriesKey& a, const SeriesKey& b);

/// The product of the extents.
double elements(const Size& size);

/// By the number of elements, and then axis by axis.
bool smaller(const Size& a, const Size& b);

}  // namespace warpfit
