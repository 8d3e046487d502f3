#pragma once

#include <algorithm>
#include <cstdint>

#include "ptx_launch/variant.hpp"

namespace warpfit::ptx {

/// The sizes from which a variant works out its original ids. Stored variants are compiled against
/// this layout and against GridMapping, so a change to either needs a new format of substitutes.
struct Geometry {
    Extent block{};          ///< The original's.
    Extent grid{};           ///< The original's.
    Extent reshaped_grid{};  ///< The grid after `reshape`.
    Extent coarse_grid{};    ///< The grid after `coarsen` too.
};

/// The arithmetic that leads from the original's grid to a variant's, for one original block. It
/// runs at every launch and checks nothing: see plan_shape() for the grids at which it holds.
class GridMapping {
public:
    GridMapping() = default;
    /// `blocks_at_once` is as in LoadedVariant, and matters only to grid_for().
    GridMapping(const Variant& variant, const Extent& block, std::uint32_t blocks_at_once)
        : block_(block), most_blocks_(std::uint64_t{variant.waves} * blocks_at_once) {
        for (std::uint32_t axis = 0; axis < 3; ++axis) {
            const bool reshapes = variant.uses(Rewrite::reshape);
            const std::uint32_t old = reshapes && variant.swap_xy && axis < 2 ? 1 - axis : axis;
            axes_[old] = {axis, reshapes ? block[old] : 1, reshapes ? variant.block[axis] : 1,
                          axis == variant.coarsen_axis ? variant.coarsen : 1};
        }
    }

    /// Whether geometry_at() can count the threads along each axis in 32 bits.
    bool can_count(const Extent& grid) const noexcept {
        return std::ranges::equal(grid, axes_, [](std::uint64_t blocks, const Axis& axis) {
            return blocks * axis.old_threads + axis.threads <= UINT32_MAX;
        });
    }

    Geometry geometry_at(const Extent& grid) const noexcept {
        Geometry geometry{.block = block_};
        change_grid(geometry, grid);
        return geometry;
    }

    /// Turns the geometry at one grid into that at another. It divides only along axes that differ.
    void change_grid(Geometry& geometry, const Extent& grid) const noexcept {
#pragma GCC unroll 3
        for (std::size_t old = 0; old < 3; ++old) {
            if (geometry.grid[old] != grid[old]) {
                const Axis& axis = axes_[old];
                const std::uint32_t blocks =
                    (grid[old] * axis.old_threads + axis.threads - 1) / axis.threads;
                geometry.grid[old] = grid[old];
                geometry.reshaped_grid[axis.index] = blocks;
                geometry.coarse_grid[axis.index] = (blocks + axis.coarsen - 1) / axis.coarsen;
            }
        }
    }

    /// The grid to launch.
    Extent grid_for(const Geometry& geometry) const noexcept {
        const std::uint64_t blocks = std::min(volume(geometry.coarse_grid), most_blocks_);
        return blocks == 0 ? geometry.coarse_grid
                           : Extent{static_cast<std::uint32_t>(blocks), 1, 1};
    }

private:
    /// What becomes of one of the original's axes.
    struct Axis {
        std::uint32_t index = 0;  ///< Among the variant's axes.
        /// A block's threads before and after `reshape`. Without it, both are 1.
        std::uint32_t old_threads = 1;
        std::uint32_t threads = 1;
        std::uint32_t coarsen = 1;
    };

    std::array<Axis, 3> axes_;
    Extent block_{};
    std::uint64_t most_blocks_ = 0;  ///< Of a `persistent` variant; else 0.
};

}  // namespace warpfit::ptx
