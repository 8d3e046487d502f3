#pragma once

#include "protocol/core_json.hpp"
#include "report/serving.hpp"

namespace warpfit {

/// Every kernel with its results on each device, and the sizes that applications missed there.
/// Gains are those of the configs that are served. Its cost grows with the number of series, not of
/// trials.
Json overview_document(Store& store, const PlanSource& plans = {});

}  // namespace warpfit
