#pragma once

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Adds hardware counters to the finalists, in a pass and a worker of their own, since counting
/// slows a kernel down. Where they cannot be read, it leaves a note that says why.
void read_counters(const SweepContext& context, SizeSweep& at_size, const std::stop_token& stop);

}  // namespace warpfit
