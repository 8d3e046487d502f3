#include "search/untried.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace warpfit {
namespace {

constexpr std::size_t max_listed = 250'000;
constexpr int max_misses = 64;
/// A value's neighbours are all values up to this many places away, and beyond that those at twice,
/// four times, ... the distance.
constexpr std::uint32_t dense_reach = 8;

}  // namespace

std::size_t PointHash::operator()(const Point& point) const noexcept {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(point.data()), point.size() * sizeof(point[0])});
}

Untried::Untried(const Space& space) : space_(space) {
    if (auto points = space.list(max_listed)) {
        left_ = std::move(*points);
        listed_ = left_.size();
    }
}

bool Untried::contains(const Point& point) const {
    return !taken_.contains(point) && space_.contains(point);
}

std::vector<Point> Untried::draw(std::size_t count, std::mt19937_64& random) {
    std::vector<Point> drawn;
    while (drawn.size() < std::min(count, left_.size())) {
        Point& next = left_[drawn.size()];
        std::swap(next, left_[drawn.size() + random() % (left_.size() - drawn.size())]);
        if (taken_.contains(next)) {
            std::swap(next, left_.back());
            left_.pop_back();
        } else {
            drawn.push_back(next);
        }
    }
    PointSet seen;
    for (int misses = 0; !listed_ && drawn.size() < count && misses < max_misses;) {
        const std::optional<Point> point = space_.sample(random);
        if (point && !taken_.contains(*point) && seen.insert(*point).second) {
            drawn.push_back(*point);
            misses = 0;
        } else {
            misses += point ? 1 : max_misses / 4;  // Sampling in vain is slow.
        }
    }
    return drawn;
}

std::vector<Point> Untried::neighbours(const Point& centre, std::mt19937_64& random) const {
    std::vector<std::pair<std::size_t, std::uint32_t>> moves;
    for (std::size_t axis = 0; axis < centre.size(); ++axis) {
        const std::size_t values = space_.tunables()[axis].values.size();
        for (std::uint32_t step = 1; step < values; step += step < dense_reach ? 1 : step) {
            if (step <= centre[axis]) {
                moves.emplace_back(axis, centre[axis] - step);
            }
            if (centre[axis] + step < values) {
                moves.emplace_back(axis, centre[axis] + step);
            }
        }
    }
    if (moves.size() > max_neighbours) {
        std::ranges::shuffle(moves, random);
        moves.resize(max_neighbours);
    }
    std::vector<Point> found;
    Point point;
    for (const auto& [axis, value] : moves) {
        point = centre;
        point[axis] = value;
        // Where a constraint forbids a move, a second one may make up for it.
        for (int tries = 0; tries < 4 && !space_.contains(point); ++tries) {
            const auto& [other_axis, other_value] = moves[random() % moves.size()];
            point = centre;
            point[other_axis] = other_value;
            point[axis] = value;
        }
        if (contains(point)) {
            found.push_back(point);
        }
    }
    return found;
}

}  // namespace warpfit
