#pragma once

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Measures the energy of the finalists and of other fast configs, and returns the thriftiest. One
/// reading takes as long as hundreds of timings, so time narrows the field. Throws Failure.
Config choose_by_energy(const SweepContext& context, SizeSweep& at_size);

}  // namespace warpfit
