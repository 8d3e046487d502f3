#pragma once

#include <string>

#include "calculator/calculator.hpp"

namespace warpfit::cli {

/// The answer for a terminal: a table of the first `max_entries`, or all about a single one.
std::string occupancy_text(const calculator::Question& question, const calculator::Answer& answer,
                           std::size_t max_entries);

/// `void img::tile<1000>(float*) on sm_90`
std::string entry_title(const calculator::Entry& entry);

}  // namespace warpfit::cli
