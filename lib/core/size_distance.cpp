#include "core/size_distance.hpp"

#include <vector>

namespace warpfit {
namespace {

/// A coordinate for each axis that `other` has too, then one for the product of the rest.
std::vector<double> coordinates_beside(const Size& size, const Size& other) {
    std::vector<double> point;
    double rest = 0;
    for (const auto& [axis, extent] : size) {
        if (other.contains(axis)) {
            point.push_back(size_coordinate(extent));
        } else {
            rest += size_coordinate(extent);
        }
    }
    point.push_back(rest);
    return point;
}

}  // namespace

double squared_distance(const Size& a, const Size& b) {
    return squared_distance(coordinates_beside(a, b), coordinates_beside(b, a));
}

}  // namespace warpfit
