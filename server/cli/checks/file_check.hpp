#pragma once

#include <vector>

#include "baseline/outcome.hpp"
#include "calculator/calculator.hpp"

namespace warpfit::cli {

/// One case for each kernel's name and architecture, with the worst figures of those that share
/// both.
std::vector<CheckCase> check_answer(const calculator::Answer& answer, const Baseline& baseline);

}  // namespace warpfit::cli
