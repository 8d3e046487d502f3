#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/size_distance.hpp"
#include "select/plan_table.hpp"

namespace warpfit {

constexpr std::size_t max_plan_axes = 16;
using ExtentSpan = std::span<const std::int64_t>;

/// The logarithm of the blocks on the busiest multiprocessor over those on the average one.
double imbalance_of(const Dim3& grid, int sm_count) noexcept;

/// The tuned sizes of one device as points, with how much each config lost at each of them.
/// Only the constructor allocates.
class SizeMap {
public:
    using Point = std::array<double, max_plan_axes>;

    /// `sizes` outlives the map. `imbalance` gives that of a config's grid at one of them.
    explicit SizeMap(std::span<const TunedSize> sizes,
                     const std::function<double(int config, ExtentSpan)>& imbalance = {});

    std::span<const TunedSize> sizes() const noexcept { return sizes_; }
    const TunedSize* find(ExtentSpan extents) const noexcept;

    static Point locate(ExtentSpan extents) noexcept;
    /// Squared.
    double distance(const Point& point, std::size_t size) const noexcept;

    /// The neighbouring_sizes() of a point among those that have results.
    SizeNeighbours around(const Point& point) const noexcept;

    /// The logarithm of a config's time over the best time, averaged over the neighbours with
    /// weights that fall with the square of their distance, and corrected for a grid whose
    /// `imbalance` differs from what it was there. It never falls as `imbalance` rises.
    double expected_loss(const SizeNeighbours& neighbours, int config,
                         double imbalance) const noexcept;

private:
    struct Loss {
        int config;
        double value;
        double imbalance;
        double log_load;  ///< Of the busiest multiprocessor, if work is the product of the extents.
        double log_time;
    };

    const Loss* loss(std::size_t size, int config) const noexcept;

    std::span<const TunedSize> sizes_;
    std::size_t axes_;
    std::vector<Point> points_;
    std::vector<std::vector<Loss>> losses_;  ///< For each size, in order of config.
};

}  // namespace warpfit
