#include "select/neighbours.hpp"

#include <algorithm>
#include <cmath>

namespace warpfit {

SizeMap::SizeMap(std::span<const TunedSize> sizes)
    : sizes_(sizes), axes_(sizes.empty() ? 0 : sizes.front().extents.size()) {
    for (const TunedSize& size : sizes) {
        points_.push_back(locate(size.extents));
    }
}

const TunedSize* SizeMap::find(ExtentSpan extents) const noexcept {
    const auto found = std::ranges::find_if(sizes_, [&](const TunedSize& size) {
        return std::ranges::equal(size.extents, extents, std::equal_to());
    });
    return found == sizes_.end() ? nullptr : &*found;
}

SizeMap::Point SizeMap::locate(ExtentSpan extents) noexcept {
    Point point{};
    std::ranges::transform(extents, point.begin(), size_coordinate);
    return point;
}

double SizeMap::distance(const Point& point, std::size_t size) const noexcept {
    return squared_distance(std::span(point).first(axes_), points_[size]);
}

SizeNeighbours SizeMap::around(ExtentSpan extents) const noexcept {
    // With one size there is nothing to weigh, so its distance is left at 0.
    if (sizes_.size() == 1) {
        return {.count = sizes_.front().standings.empty() ? 0U : 1U};
    }
    const Point point = locate(extents);
    return neighbouring_sizes(
        sizes_.size(),
        [&](std::size_t size) {
            return sizes_[size].standings.empty() ? HUGE_VAL : distance(point, size);
        },
        [&](std::size_t near, std::size_t far) { return distance(points_[near], far); });
}

}  // namespace warpfit
