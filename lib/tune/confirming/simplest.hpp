#pragma once

#include <vector>

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Starts from the fastest config, and takes one step of SweepHooks::simpler after another for as
/// long as that costs no time. Returns the configs on the way, for the finals.
std::vector<Config> simplify_fastest(const SweepContext& context, SizeSweep& at_size,
                                     double deadline_s);

}  // namespace warpfit
