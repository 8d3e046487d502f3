#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/size_distance.hpp"
#include "select/plan_table.hpp"

/// A config's loss is the logarithm of its time over the winner's.
namespace warpfit {

/// The logarithm of the blocks on the busiest multiprocessor over those on the average one.
double imbalance_of(double blocks, int sm_count) noexcept;

/// How much each config that may serve other sizes lost at one tuned size.
class SizeLosses {
public:
    struct Loss {
        int config;
        double value;
        double imbalance;
        double log_load;  ///< Of the busiest multiprocessor, if work is the product of the extents.
        double log_time;
    };

    /// `imbalance` gives that of a config's grid at this size, or nothing to leave the config out.
    SizeLosses(const TunedSize& size, const std::function<std::optional<double>(int)>& imbalance);

    /// The least loss first.
    std::span<const Loss> ranking() const noexcept { return ranking_; }
    const Loss* find(int config) const noexcept;
    double worst_imbalance() const noexcept { return worst_imbalance_; }

private:
    std::size_t slot_of(int config) const noexcept;

    std::vector<Loss> ranking_;
    std::vector<std::int32_t> places_;  ///< A hash table of places in the ranking; -1 is free.
    double worst_imbalance_ = 0;
};

/// What the results at the neighbours of an untuned size let one expect there. Their weights fall
/// with the square of their distance. Allocates nothing.
class Forecast {
public:
    /// The loss to expect of a config is `balanced + slope * imbalance`, and the slope is at least
    /// 0.
    struct Line {
        double balanced;
        double slope;
    };

    /// `neighbours` index `all`. Both outlive the forecast.
    Forecast(std::span<const SizeLosses> all, const SizeNeighbours& neighbours) noexcept;

    /// For a config in the ranking of the neighbour at this `place` among them. Nothing if a nearer
    /// neighbour has the config too.
    std::optional<Line> line_of(std::size_t place, const SizeLosses::Loss& loss) const noexcept;
    /// No line of this or a later config in that ranking starts lower.
    double floor_of(std::size_t place, const SizeLosses::Loss& loss) const noexcept;

private:
    std::span<const SizeLosses> all_;
    const SizeNeighbours& neighbours_;
    std::array<double, SizeNeighbours::most> weights_;         ///< They add up to 1.
    std::array<double, SizeNeighbours::most> nearer_weights_;  ///< The sums of those before each.
    double most_relief_ = 0;  ///< What a balanced grid can take off a loss.
};

}  // namespace warpfit
