#include "select/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpfit {

namespace {

unsigned ragged_axes_of(ExtentSpan extents) noexcept {
    unsigned axes = 0;
    for (const std::int64_t extent : extents) {
        axes = 2 * axes + (is_ragged_extent(extent) ? 1 : 0);
    }
    return axes;
}

std::int64_t first_of(ExtentSpan extents) noexcept { return extents.empty() ? 0 : extents[0]; }

}  // namespace

RoundedSize::RoundedSize(ExtentSpan exact) noexcept
    : axes_(exact.size()), ragged_axes_(ragged_axes_of(exact)) {
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        const auto below = static_cast<std::uint64_t>(exact[axis] - 1);
        const std::uint64_t dropped = std::bit_width(below >> 7);
        const std::uint64_t kept = (below >> dropped) + 1;
        extents_[axis] =
            static_cast<std::int64_t>(std::min<std::uint64_t>(kept << dropped, INT64_MAX));
        // Multiples of the golden ratio spread consecutive numbers evenly.
        const std::uint64_t ordinal = 2 * (64 * dropped + kept) + (ragged_axes_ >> axis & 1);
        hash_ = (hash_ + ordinal) * 0x9e3779b97f4a7c15;
    }
}

SizeMap::SizeMap(std::span<const TunedSize> sizes)
    : sizes_(sizes), axes_(sizes.empty() ? 0 : sizes.front().extents.size()) {
    for (const TunedSize& size : sizes) {
        first_extents_.push_back(first_of(size.extents));
        points_.push_back(locate(size.extents));
        behind_.push_back(&size);
    }
    for (const TunedSize& size : sizes) {
        for (const Probe& probe : size.probes) {
            points_.push_back(locate(probe.extents));
            behind_.push_back(&size);
        }
    }
    for (const Point& point : points_) {
        sometimes_ragged_ |= point.ragged_axes;
        always_ragged_ &= point.ragged_axes;
    }
}

const TunedSize* SizeMap::find(ExtentSpan extents) const noexcept {
    const std::int64_t first = first_of(extents);
    for (std::size_t size = 0; size < first_extents_.size(); ++size) {
        if (first_extents_[size] == first && std::ranges::equal(sizes_[size].extents, extents)) {
            return &sizes_[size];
        }
    }
    return nullptr;
}

SizeMap::Point SizeMap::locate(ExtentSpan extents) noexcept {
    Point point{.ragged_axes = ragged_axes_of(extents)};
    std::ranges::transform(extents, point.coordinates.begin(), size_coordinate);
    return point;
}

double SizeMap::distance(const Point& from, std::size_t point) const noexcept {
    const Point& to = points_[point];
    return squared_distance(std::span(from.coordinates).first(axes_), to.coordinates) +
           std::popcount(from.ragged_axes ^ to.ragged_axes);
}

SizeNeighbours SizeMap::around(const RoundedSize& size) const noexcept {
    // A difference from all points says nothing about which are near, and would level their
    // weights.
    const Point from{locate(size.extents()).coordinates,
                     (size.ragged_axes() & sometimes_ragged_) | always_ragged_};
    return neighbouring_sizes(
        points_.size(),
        [&](std::size_t point) {
            return behind_[point]->standings.empty() ? HUGE_VAL : distance(from, point);
        },
        [&](std::size_t near, std::size_t far) { return distance(points_[near], far); });
}

}  // namespace warpfit
