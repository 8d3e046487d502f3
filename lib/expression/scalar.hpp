#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace warpfit {

/// A number or a string: what an expression yields, and one value of a parameter or define.
using Scalar = std::variant<std::int64_t, double, std::string>;

/// As a compiler sees it: `4`, `0.5`, `2.0`, `float4`.
std::string to_string(const Scalar& value);

}  // namespace warpfit
