#pragma once

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Measures the energy of the finalists and of other fast configs, and returns the one that uses
/// least. A reading takes as long as hundreds of timings, so slower configs are not read. Throws
/// Failure.
Config choose_by_energy(const SweepContext& context, SizeSweep& at_size);

}  // namespace warpfit
