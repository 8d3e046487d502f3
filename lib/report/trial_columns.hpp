#pragma once

#include "protocol/core_json.hpp"
#include "store/trial_table.hpp"

namespace warpfit {

/// A report's `trials`: a column for each parameter and each fact, in which trial `i` has
/// `values[codes[i]]`, or `values[i]` if there are no codes. What is not known is null. A column
/// with `texts` has each value worded there.
Json trial_columns(const TrialTable& table, bool private_source);

}  // namespace warpfit
