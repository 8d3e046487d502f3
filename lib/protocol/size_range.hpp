#pragma once

#include <string_view>
#include <vector>

#include "core/config.hpp"

namespace warpfit {

/// The sizes of `n=1e3..1e8` or `nx=256..4096,ny=512`: each combination of the axes' steps. Steps
/// are at most fourfold, and powers of two if both ends are. Throws InputError.
std::vector<Size> parse_size_range(std::string_view text);

}  // namespace warpfit
