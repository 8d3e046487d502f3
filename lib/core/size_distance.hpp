#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/config.hpp"

/// How near problem sizes are to each other. A size is a point whose coordinates are the base-2
/// logarithms of its extents, so 4096x16 is far from 256x256, and distances are in doublings.
namespace warpfit {

inline double size_coordinate(std::int64_t extent) noexcept {
    return std::log2(static_cast<double>(extent));
}

/// A shorter axis is more likely a radius or a number of channels than something that is tiled.
constexpr std::int64_t shortest_tiled_axis = 8;

/// Rows of a ragged length are not aligned for vector loads, so other configs may win. A size is
/// ragged if one of its extents is.
constexpr bool is_ragged_extent(std::int64_t extent) noexcept {
    return extent >= shortest_tiled_axis && extent % 4 != 0;
}

inline double squared_distance(std::span<const double> a, std::span<const double> b) noexcept {
    double sum = 0;
    for (std::size_t axis = 0; axis < a.size(); ++axis) {
        sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    }
    return sum;
}

/// Axes that only one of the sizes has, as in another tool's results, are multiplied into one.
double squared_distance(const Size& a, const Size& b);

struct SizeNeighbour {
    std::size_t size = 0;  ///< An index among the candidates.
    double squared_distance = 0;
};

struct SizeNeighbours {
    static constexpr std::size_t most = 8;

    std::array<SizeNeighbour, most> members;  ///< The nearest first.
    std::size_t count = 0;

    auto begin() const { return members.begin(); }
    auto end() const { return members.begin() + count; }
};

/// The candidates that are nearest to a point, less those that lie behind a nearer one. On a line
/// these are the two on either side, or only the last one for a point past the end.
///
/// `to_point(i)` is the squared distance of candidate `i`, or infinity to leave it out, and
/// `between(i, j)` that between two candidates. Allocates nothing.
template <class ToPoint, class Between>
SizeNeighbours neighbouring_sizes(std::size_t candidates, const ToPoint& to_point,
                                  const Between& between) {
    SizeNeighbours nearest;
    for (std::size_t size = 0; size < candidates; ++size) {
        SizeNeighbour moving{size, to_point(size)};
        if (std::isinf(moving.squared_distance)) {
            continue;
        }
        for (std::size_t place = 0; place < nearest.count; ++place) {
            if (moving.squared_distance < nearest.members[place].squared_distance) {
                std::swap(moving, nearest.members[place]);
            }
        }
        if (nearest.count < nearest.members.size()) {
            nearest.members[nearest.count++] = moving;
        }
    }

    SizeNeighbours visible;
    for (const SizeNeighbour& far : nearest) {
        // `near` hides `far` if the angle at `near`, between the point and `far`, is obtuse.
        const bool hidden = std::ranges::any_of(visible, [&](const SizeNeighbour& near) {
            return near.squared_distance + between(near.size, far.size) < far.squared_distance;
        });
        if (!hidden) {
            visible.members[visible.count++] = far;
        }
    }
    return visible;
}

}  // namespace warpfit
