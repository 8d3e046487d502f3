#pragma once

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Readies the configs that clients may be served, and records the verdict. Those are the
/// finalists and the best of each leading set of defines: each is checked at an awkward size, and
/// its variant is kept.
void conclude(const SweepContext& context, SizeSweep& at_size, const Config& winner);

}  // namespace warpfit
