#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace warpfit::calculator {

/// A form of each name that fits a table's row and still tells it from the others. A long name
/// keeps its start and the words at which it parts from another name; `...` stands for the rest.
std::unordered_map<std::string_view, std::string> short_names(std::vector<std::string_view> names);

}  // namespace warpfit::calculator
