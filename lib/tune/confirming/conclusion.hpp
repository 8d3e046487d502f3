#pragma once

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Records the verdict, with the configs that may be served: the finalists, and the best config of
/// each of the fastest sets of defines and sizes of grid. Each is checked at an awkward size, and
/// its variant is stored. Until `deadline_s` on the context's clock, the surrounding sizes are
/// probed too.
void conclude(const SweepContext& context, SizeSweep& at_size, const Config& winner,
              double deadline_s);

}  // namespace warpfit
