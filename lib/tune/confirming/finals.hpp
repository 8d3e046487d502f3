#pragma once

#include <vector>

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Checks the leading configs again and times them in shuffled rounds, together with the default,
/// the occupancy pick, the incumbent and those `guests` that have been tried. Puts their
/// trials in the trial set, and returns the winner; nothing if no config works. Past `deadline_s`
/// on the context's clock it runs only the least number of rounds.
std::optional<Config> hold_finals(const SweepContext& context, SizeSweep& at_size,
                                  const std::vector<Config>& guests, double deadline_s);

}  // namespace warpfit
