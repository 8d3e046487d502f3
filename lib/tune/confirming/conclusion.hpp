#pragma once

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Records the verdict, with the configs that may be served: the finalists, and the best config of
/// each of the fastest sets of defines. Each is checked at an awkward size, and its variant is
/// stored.
void conclude(const SweepContext& context, SizeSweep& at_size, const Config& winner);

}  // namespace warpfit
