#pragma once

#include "search/search.hpp"

namespace warpfit {

/// Null where the spec's formulas say nothing that rules of thumb could use: on a CPU, and for a
/// pipeline or a captured launch. `spec` outlives it.
Outliner outliner_of(const Spec& spec, const Space& space, const Size& size,
                     const DeviceInfo& device);

}  // namespace warpfit
