#pragma once

#include <vector>

#include "tune/size_sweep.hpp"

namespace warpfit {

/// Sizes near `size` that no usual tile divides, to find configs that skip a ragged edge. Those
/// with the fewest small factors come first. Later ones have more factors of two, and the last is a
/// multiple of `size`, for kernels whose constraints demand such things.
std::vector<Size> awkward_sizes(const Size& size, bool larger);

/// Probes the most awkward size at which each trial's config and the default can launch. A trial's
/// `awkward` stays `not_run` where there is no such size.
void check_at_awkward_sizes(const SweepContext& context, const Problem& tuned,
                            std::vector<Trial>& trials);

}  // namespace warpfit
