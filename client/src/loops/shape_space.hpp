#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/device.hpp"
#include "core/launch.hpp"
#include "core/loop_shape.hpp"

namespace warpfit::loops {

/// A kernel on one device, for the extents of one size class.
struct LoopProblem {
    LoopKind kind = LoopKind::stride;
    int rank = 1;
    Dim3 extents;  ///< Those of its first launch.
    int sm_count = 1;
    DeviceLimits limits;  ///< With the kernel's own largest block.
    KernelResources kernel;
    /// The kernel's occupancy at each number of warps to a block; entry 0 is unused.
    std::vector<int> blocks_per_sm;
};

/// A size class is a set of extents that share one tuning result. It is named by its largest
/// member: each extent rounded up to a power of two.
Dim3 size_class(const Dim3& extents) noexcept;

/// The grid that runs `extents` in a shape.
Dim3 grid_for(const LoopShape& shape, const Dim3& extents, int sm_count,
              const Dim3& max_grid) noexcept;

/// Whether the shape is correct and launchable for every size of the problem's class.
bool fits(const LoopShape& shape, const LoopProblem& problem);

/// Where a shape lies among the others, in powers of two. Near shapes take similar times.
struct Position {
    std::array<float, 3> block{};
    float indices_per_thread = 0;
};

Position position_of(const LoopShape& shape, const LoopProblem& problem);

/// The distance between shapes: it is 1 if one side of the block is doubled, or if one side is
/// doubled and another halved.
float distance(const Position& a, const Position& b);

/// The shapes worth trying, all of which fit. The first is the occupancy API's: the largest of the
/// blocks that fill a multiprocessor best. Throws InputError if no shape fits.
std::vector<LoopShape> candidate_shapes(const LoopProblem& problem);

/// Positions spread over the part of the space where most loops run best.
std::vector<Position> starting_positions(const LoopProblem& problem);

}  // namespace warpfit::loops
