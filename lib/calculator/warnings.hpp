#pragma once

#include <string>
#include <vector>

#include "calculator/calculator.hpp"

/// What casts doubt on an answer, or goes unnoticed in its figures.
namespace warpfit::calculator {

/// Adds to the entry's kernel what a compiler or a driver would refuse though the model does not.
void warn_of_refusals(Entry& entry);

/// Adds the file's warnings and those of each entry to the answer's. A build can print thousands,
/// so the first few are named and the rest counted.
void gather_warnings(const std::vector<std::string>& of_file, Answer& answer);

}  // namespace warpfit::calculator
