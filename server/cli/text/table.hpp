#pragma once

#include <string>
#include <vector>

namespace warpfit::cli {

/// Rows of text in aligned columns, safe for a terminal. The first row is the heading.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

/// `812 ns`, `23.4 us`, `1.20 ms` or `3.50 s`.
std::string format_time(double microseconds);

/// A kernel's name without its namespaces and parameters, and short enough for a table.
std::string short_name(std::string name);

}  // namespace warpfit::cli
