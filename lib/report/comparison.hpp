#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/summary.hpp"

namespace warpfit {

/// The report's series ("ours") beside one on another device, back end or kernel version
/// ("theirs").
struct SeriesComparison {
    std::int64_t series = 0;
    std::string_view differs_in;  ///< `device`, `backend` or `version`.
    bool same_size = false;
    bool comparable = false;  ///< Its times may be ranked against ours.
    std::int64_t common_configs = 0;
    /// Spearman's rank correlation over the configs that both have timed; it needs three with
    /// different times.
    std::optional<double> rank_correlation;
    /// How much slower than the best each side's winner is on the other, if it was timed there.
    std::optional<Gain> our_best_there;
    std::optional<Gain> their_best_here;
    /// How many times as fast our winner is as theirs, if they are `comparable`.
    std::optional<Gain> gain;
    std::string our_name;  ///< By what the two differ in: a device, or a version.
    std::string their_name;
    std::string summary;  ///< A sentence on which winner is faster.
    /// Our time and theirs, for an even sample of at most 1,000 common configs.
    std::vector<std::pair<double, double>> pairs_us;
};

/// Compares `ours` with up to 12 series of `all` that differ from it in device or in version, but
/// not in both, unless one of the two is imported. For each device and version, it takes the series
/// nearest in size, and among those the one whose timer and cache mode agree best.
std::vector<SeriesComparison> comparisons(Store& store, const SeriesSummary& ours,
                                          const std::vector<SeriesSummary>& all);

struct SizeOutcome {
    std::int64_t series = 0;
    std::optional<Gain> slowdown;  ///< Of our winner at that size, if it was timed there.
};

/// The series that differ from `ours` in size alone, and ours, the smallest first.
std::vector<SizeOutcome> across_sizes(Store& store, const SeriesSummary& ours,
                                      const std::vector<SeriesSummary>& all);

}  // namespace warpfit
