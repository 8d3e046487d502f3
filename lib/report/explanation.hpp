#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/trial.hpp"

namespace warpfit {

/// Sentences on why the winner beats the default and how near it is to the device's roof, from
/// their metrics. Empty if it has none.
std::string explain_winner(const Trial& winner, const std::optional<Trial>& baseline);

/// A label and a value for each hardware counter that reports show. Empty if none were read.
std::vector<std::pair<std::string, std::string>> counter_texts(const Trial& trial);

/// Why the winner won although one of these finalists has a shorter time. Empty if none has.
std::string explain_slower_winner(const Trial& winner, const std::vector<Trial>& trials,
                                  Objective objective);

}  // namespace warpfit
