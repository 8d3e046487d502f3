#include "report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/size_distance.hpp"
#include "report/wording.hpp"
#include "store/trial_table.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_comparisons = 12;
constexpr std::size_t max_pairs = 1000;

using Pair = std::pair<double, double>;

/// Each time's rank minus the mean rank, for Spearman's correlation. Equal times share a rank.
std::vector<double> centred_ranks(const std::vector<Pair>& pairs, double Pair::* side) {
    std::vector<std::pair<double, std::size_t>> sorted;
    sorted.reserve(pairs.size());
    for (const Pair& pair : pairs) {
        sorted.emplace_back(pair.*side, sorted.size());
    }
    std::ranges::sort(sorted);
    std::vector<double> ranks(pairs.size());
    for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
        while (end < sorted.size() && sorted[end].first == sorted[first].first) {
            ++end;
        }
        for (std::size_t i = first; i < end; ++i) {
            ranks[sorted[i].second] = (1.0 * first + end - sorted.size()) / 2;
        }
    }
    return ranks;
}

std::optional<double> rank_correlation(const std::vector<Pair>& pairs) {
    const auto dot = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    const auto ours = centred_ranks(pairs, &Pair::first);
    const auto theirs = centred_ranks(pairs, &Pair::second);
    const double scale = std::sqrt(dot(ours, ours) * dot(theirs, theirs));
    return pairs.size() > 2 && scale > 0 ? std::optional(dot(ours, theirs) / scale) : std::nullopt;
}

std::optional<Gain> slowdown(Store& store, const Trial& visitor, const SeriesSummary& host) {
    return gain(host.best, store.trial(host.series.id, visitor.config));
}

std::string side_name(const SeriesSummary& side, const SeriesComparison& comparison) {
    if (comparison.differs_in != "version") {
        return device_text(side.device);
    }
    return (side.imported() ? "results " : "version ") + version_text(side);
}

std::string summary_of(const SeriesComparison& comparison) {
    if (!comparison.gain) {
        return "They differ in size, timer or cache mode, so only the order of their configs "
               "compares.";
    }
    const Gain& ours = *comparison.gain;
    if (ours.significant == false) {
        return "The two winners tie: their times differ by less than the noise.";
    }
    const bool we_win = ours.ratio >= 1;
    const Gain lead =
        we_win ? ours : Gain{1 / ours.ratio, 1 / ours.high, 1 / ours.low, ours.significant};
    return fmt::format("The winner of {} is {} as fast as that of {} ({}).",
                       we_win ? comparison.our_name : comparison.their_name, gain_text(lead),
                       we_win ? comparison.their_name : comparison.our_name, gain_range_text(lead));
}

SeriesComparison compare(Store& store, const SeriesSummary& ours, const SeriesSummary& theirs) {
    const std::vector<Pair> pairs = common_times(store, ours.series.id, theirs.series.id);
    const bool same_size = ours.series.key.size == theirs.series.key.size;
    SeriesComparison comparison{
        .series = theirs.series.id,
        .differs_in = "device",
        .same_size = same_size,
        .comparable = same_size && same_timing(ours.series.key, theirs.series.key),
        .common_configs = std::ssize(pairs),
        .rank_correlation = rank_correlation(pairs),
        .our_best_there = slowdown(store, *ours.best, theirs),
        .their_best_here = slowdown(store, *theirs.best, ours)};
    if (ours.series.key.device_key == theirs.series.key.device_key) {
        comparison.differs_in = "version";
    } else if (ours.device.backend != theirs.device.backend) {
        comparison.differs_in = "backend";
    }
    if (comparison.comparable) {
        comparison.gain = gain_between(ours.best, theirs.best);
    }
    comparison.our_name = side_name(ours, comparison);
    comparison.their_name = side_name(theirs, comparison);
    comparison.summary = summary_of(comparison);
    const std::size_t kept = std::min(pairs.size(), max_pairs);
    for (std::size_t i = 0; i < kept; ++i) {
        comparison.pairs_us.push_back(pairs[i * pairs.size() / kept]);
    }
    return comparison;
}

}  // namespace

std::vector<SeriesComparison> comparisons(Store& store, const SeriesSummary& ours,
                                          const std::vector<SeriesSummary>& all) {
    const SeriesKey& key = ours.series.key;
    const auto distance = [&](const SeriesSummary& theirs) {
        const SeriesKey& other = theirs.series.key;
        return std::tuple(other.size != key.size, squared_distance(other.size, key.size),
                          !same_timing(key, other));
    };
    std::vector<const SeriesSummary*> rivals;
    for (const SeriesSummary& theirs : all) {
        const SeriesKey& other = theirs.series.key;
        const bool same_version = other.kernel_hash == key.kernel_hash;
        // Imported results are kept as a version of their own, whichever source they are of.
        const bool import_and_current =
            (theirs.imported() && ours.current) || (ours.imported() && theirs.current);
        const bool one_change =
            other.device_key == key.device_key ? !same_version : same_version || import_and_current;
        if (!ours.best || !theirs.best || !one_change || other.objective != key.objective) {
            continue;
        }
        const auto kept = std::ranges::find_if(rivals, [&](const SeriesSummary* each) {
            return each->series.key.kernel_hash == other.kernel_hash &&
                   each->series.key.device_key == other.device_key;
        });
        if (kept == rivals.end()) {
            rivals.push_back(&theirs);
        } else if (distance(theirs) < distance(**kept)) {
            *kept = &theirs;
        }
    }
    rivals.resize(std::min(rivals.size(), max_comparisons));
    std::vector<SeriesComparison> found;
    found.reserve(rivals.size());
    for (const SeriesSummary* theirs : rivals) {
        found.push_back(compare(store, ours, *theirs));
    }
    return found;
}

std::vector<SizeOutcome> across_sizes(Store& store, const SeriesSummary& ours,
                                      const std::vector<SeriesSummary>& all) {
    std::vector<const SeriesSummary*> siblings;
    for (const SeriesSummary& other : all) {
        SeriesKey resized = other.series.key;
        resized.size = ours.series.key.size;
        if (ours.best && other.best && resized == ours.series.key) {
            siblings.push_back(&other);
        }
    }
    std::ranges::sort(siblings, smaller, [](const SeriesSummary* each) -> const Size& {
        return each->series.key.size;
    });
    std::vector<SizeOutcome> outcomes;
    outcomes.reserve(siblings.size());
    for (const SeriesSummary* sibling : siblings) {
        outcomes.push_back({sibling->series.id, slowdown(store, *ours.best, *sibling)});
    }
    return outcomes;
}

}  // namespace warpfit
