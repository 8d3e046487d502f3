#include "select/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpfit {

RoundedSize::RoundedSize(ExtentSpan exact) noexcept
    : axes_(exact.size()), is_ragged_(std::ranges::any_of(exact, is_ragged_extent)) {
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        const auto extent = static_cast<std::uint64_t>(exact[axis]);
        const std::uint64_t low_bits = (std::bit_floor(extent) - 1) >> 6;
        extents_[axis] = static_cast<std::int64_t>(
            std::min<std::uint64_t>(((extent - 1) | low_bits) + 1, INT64_MAX));
    }
}

SizeMap::SizeMap(std::span<const TunedSize> sizes)
    : sizes_(sizes), axes_(sizes.empty() ? 0 : sizes.front().extents.size()) {
    for (const TunedSize& size : sizes) {
        points_.push_back(locate(size.extents));
        behind_.push_back(&size);
    }
    for (const TunedSize& size : sizes) {
        for (const Probe& probe : size.probes) {
            points_.push_back(locate(probe.extents));
            behind_.push_back(&size);
        }
    }
}

const TunedSize* SizeMap::find(ExtentSpan extents) const noexcept {
    const auto found = std::ranges::find_if(sizes_, [&](const TunedSize& size) {
        return std::ranges::equal(size.extents, extents, std::equal_to());
    });
    return found == sizes_.end() ? nullptr : &*found;
}

SizeMap::Point SizeMap::locate(ExtentSpan extents) noexcept {
    Point point{.is_ragged = std::ranges::any_of(extents, is_ragged_extent)};
    std::ranges::transform(extents, point.coordinates.begin(), size_coordinate);
    return point;
}

double SizeMap::distance(const Point& from, std::size_t point) const noexcept {
    const Point& to = points_[point];
    return squared_distance(std::span(from.coordinates).first(axes_), to.coordinates) +
           (from.is_ragged != to.is_ragged ? ragged_squared_distance : 0);
}

SizeNeighbours SizeMap::around(const RoundedSize& size) const noexcept {
    const Point from{locate(size.extents()).coordinates, size.is_ragged()};
    return neighbouring_sizes(
        points_.size(),
        [&](std::size_t point) {
            return behind_[point]->standings.empty() ? HUGE_VAL : distance(from, point);
        },
        [&](std::size_t near, std::size_t far) { return distance(points_[near], far); });
}

}  // namespace warpfit
