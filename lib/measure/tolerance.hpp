#pragma once

#include <string>
#include <vector>

#include "spec/argument.hpp"

namespace warpfit {

/// A number matches if |got - expected| <= absolute + relative * |expected|.
struct Bounds {
    double absolute = 0;
    double relative = 0;

    bool admit(long double got, long double expected) const;
};

/// The spec's tolerance, with what it leaves out chosen for the type and the reference's numbers,
/// of which `sample` has some or all.
Bounds bounds_for(const Tolerance& given, ElementType type, const std::vector<long double>& sample);

/// `tolerance: 0.001 absolute, 0.0001 relative`
std::string to_string(const Bounds& bounds);
/// With as many digits as tell numbers of the type apart.
std::string format_element(long double number, ElementType type);

}  // namespace warpfit
