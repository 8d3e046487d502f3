#pragma once

#include <span>
#include <vector>

#include "tune/size_sweep.hpp"

namespace warpfit {

struct SurroundingSize {
    Size size;
    double work = 1;  ///< Its volume over the tuned size's.
};

/// Sizes from a sixth to six times the volume of `tuned`, which is one of a sweep's `sizes`. They
/// differ from it only on the axes on which those do, and are aligned as it is, but for one ragged
/// twin. None is nearer to another of `sizes`, or very near to one that was `probed`.
std::vector<SurroundingSize> surrounding_sizes(const Size& tuned, std::span<const Size> sizes,
                                               std::vector<Size> probed);

/// On a GPU, probes the surrounding sizes that take little time and memory, with the trials that
/// passed at an awkward size. It starts none past `deadline_s` on the context's clock.
/// It reorders the trials.
void probe_surroundings(const SweepContext& context, const Problem& tuned,
                        const std::vector<Size>& probed, std::vector<Trial>& trials,
                        double deadline_s);

}  // namespace warpfit
