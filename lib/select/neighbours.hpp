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

/// All that a forecast sees of a size, so that one forecast holds for many.
class RoundedSize {
public:
    explicit RoundedSize(ExtentSpan exact) noexcept;

    /// Each is rounded up to seven significant bits, which adds less than 1.6%.
    ExtentSpan extents() const noexcept { return {extents_.data(), axes_}; }
    /// A bit for each axis whose exact extent is ragged.
    unsigned ragged_axes() const noexcept { return ragged_axes_; }
    /// Sizes that are next to each other differ in its high bits.
    std::uint64_t hash() const noexcept { return hash_; }

private:
    std::array<std::int64_t, max_plan_axes> extents_;
    std::size_t axes_;
    unsigned ragged_axes_;
    std::uint64_t hash_ = 0;
};

/// The sizes at which one device was timed, as points: first the tuned sizes, then their probes,
/// both in their order. Only the constructor allocates.
class SizeMap {
public:
    struct Point {
        std::array<double, max_plan_axes> coordinates{};
        unsigned ragged_axes = 0;
    };

    /// `sizes` outlives the map.
    explicit SizeMap(std::span<const TunedSize> sizes);

    std::span<const TunedSize> sizes() const noexcept { return sizes_; }
    const TunedSize* find(ExtentSpan extents) const noexcept;
    /// The size that a point is, or that it is a probe of.
    const TunedSize& size_behind(std::size_t point) const noexcept { return *behind_[point]; }

    static Point locate(ExtentSpan extents) noexcept;
    /// Squared. An axis that is ragged at only one of them counts as one more doubling.
    double distance(const Point& from, std::size_t point) const noexcept;

    /// The neighbouring_sizes() of a size among the points that have results.
    SizeNeighbours around(const RoundedSize& size) const noexcept;

private:
    std::span<const TunedSize> sizes_;
    std::size_t axes_;
    std::vector<std::int64_t> first_extents_;  ///< Of the tuned sizes, for a quick search.
    std::vector<Point> points_;
    std::vector<const TunedSize*> behind_;
    unsigned sometimes_ragged_ = 0;  ///< The axes that are ragged at any of the points,
    unsigned always_ragged_ = ~0U;   ///< and at all of them.
};

}  // namespace warpfit
