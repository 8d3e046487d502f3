#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tune/size_sweep.hpp"

namespace warpfit {

struct SurroundingSize {
    Size size;
    double work = 1;  ///< Over the tuned size's.
};

/// The bytes of a kernel's arguments at a size; infinity if they cannot be made.
using BytesAt = std::function<double(const Size&)>;

/// Sizes with a sixth to six times the work of `tuned`, which is one of a sweep's `sizes`. They
/// differ from it only on the axes on which those do, and are aligned as it is, but for one ragged
/// twin. None is nearer to another of `sizes`.
std::vector<SurroundingSize> surrounding_sizes(const Size& tuned, std::span<const Size> sizes,
                                               const BytesAt& bytes_at);

/// Whether a sweep does: it has several sizes, and a GPU.
bool probes_surroundings(const SweepContext& context);

/// Probes the surrounding sizes that take little time and memory, with the trials that passed at an
/// awkward size, which it moves to the front. It starts none past `deadline_s` on the context's
/// clock.
void probe_surroundings(const SweepContext& context, const Problem& tuned,
                        std::vector<Trial>& trials, double deadline_s);

}  // namespace warpfit
