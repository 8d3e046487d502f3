#include "measure/tolerance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpfit {
namespace {

/// Wide enough for sums in another order and for fused multiply-adds.
double usual_relative_tolerance(ElementType type) {
    switch (type) {
        case ElementType::float64:
            return 1e-9;
        case ElementType::float32:
            return 1e-4;
        case ElementType::float16:
            return 4e-3;
        case ElementType::bfloat16:
            return 3e-2;
        default:
            return 0;
    }
}

double median_magnitude(const std::vector<long double>& numbers) {
    std::vector<double> magnitudes;
    for (const long double number : numbers) {
        if (std::isnormal(number)) {
            magnitudes.push_back(static_cast<double>(std::abs(number)));
        }
    }
    std::ranges::sort(magnitudes);
    return magnitudes.empty() ? 0 : magnitudes[(magnitudes.size() - 1) / 2];
}

}  // namespace

bool Bounds::admit(long double got, long double expected) const {
    return got == expected || (std::isnan(got) && std::isnan(expected)) ||
           (std::isfinite(got - expected) &&
            std::abs(got - expected) <= absolute + relative * std::abs(expected));
}

Bounds bounds_for(const Tolerance& given, ElementType type,
                  const std::vector<long double>& sample) {
    const double relative = given.relative.value_or(usual_relative_tolerance(type));
    // A fixed floor would pass anything in an array of tiny numbers, so it follows their scale.
    return {given.absolute ? *given.absolute : relative * median_magnitude(sample), relative};
}

std::string to_string(const Bounds& bounds) {
    return fmt::format("tolerance: {:.3g} absolute, {:.3g} relative", bounds.absolute,
                       bounds.relative);
}

std::string format_element(long double number, ElementType type) {
    return fmt::format("{:.{}g}", number, is_integer(type) ? 20 : size_of(type) == 8 ? 17 : 8);
}

}  // namespace warpfit
