#pragma once

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Adds hardware counters to the finalists of each size that has a verdict. Counting slows a kernel
/// down, so it has a worker of its own, which takes the device over from the sweep's. Where the
/// counters cannot be read, it leaves a note that says why.
void read_counters(const SweepContext& context, std::vector<SizeSweep>& at_sizes,
                   const std::stop_token& stop);

}  // namespace warpfit
