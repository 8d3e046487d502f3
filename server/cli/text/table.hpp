#pragma once

#include <string>
#include <vector>

#include "base/figures.hpp"

namespace warpfit::cli {

/// Rows of text in aligned columns, safe for a terminal. The first row is the heading.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace warpfit::cli
