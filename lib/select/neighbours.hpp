#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/size_distance.hpp"
#include "select/plan_table.hpp"

namespace warpfit {

constexpr std::size_t max_plan_axes = 16;
using ExtentSpan = std::span<const std::int64_t>;

/// The tuned sizes of one device as points. Only the constructor allocates.
class SizeMap {
public:
    using Point = std::array<double, max_plan_axes>;

    /// `sizes` outlives the map.
    explicit SizeMap(std::span<const TunedSize> sizes);

    std::span<const TunedSize> sizes() const noexcept { return sizes_; }
    const TunedSize* find(ExtentSpan extents) const noexcept;

    static Point locate(ExtentSpan extents) noexcept;
    /// Squared.
    double distance(const Point& point, std::size_t size) const noexcept;

    /// The neighbouring_sizes() of a size among those that have results.
    SizeNeighbours around(ExtentSpan extents) const noexcept;

private:
    std::span<const TunedSize> sizes_;
    std::size_t axes_;
    std::vector<Point> points_;
};

}  // namespace warpfit
