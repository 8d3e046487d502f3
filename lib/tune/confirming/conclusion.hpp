#pragma once

#include <vector>

#include "tune/size_sweep.hpp"

namespace warpfit {

/// The trials that may be served: the finalists, and the best of each of the fastest sets of
/// defines. Each is checked at an awkward size, unless it has been. A sweep that probes surrounding
/// sizes adds the best of each shape of launch, and probes until `deadline_s` on the context's
/// clock.
std::vector<Trial> check_servable(const SweepContext& context, SizeSweep& at_size,
                                  double deadline_s);

/// Records the verdict, with the trials of check_servable() and their variants.
void conclude(const SweepContext& context, SizeSweep& at_size, const Config& winner,
              double deadline_s);

}  // namespace warpfit
