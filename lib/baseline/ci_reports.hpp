#pragma once

#include <string>
#include <vector>

#include "baseline/outcome.hpp"

/// A check's outcome in the formats that CI systems show. Names and messages stay text in both.
namespace warpfit {

/// A test case for each case, whose class is the kernel.
std::string junit_xml(const std::vector<CheckCase>& cases);

/// The failures and notes, then a table, in GitHub's dialect.
std::string markdown_summary(const std::vector<CheckCase>& cases);

}  // namespace warpfit
