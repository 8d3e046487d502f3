#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "occupancy/occupancy.hpp"

namespace warpfit {

/// A kernel and its launch on one architecture: what the calculator varies.
struct Scenario {
    const Architecture* arch = nullptr;
    KernelResources kernel;
    Launch launch;
    std::int64_t max_dynamic_shared = full_opt_in;

    Occupancy occupancy() const {
        return warpfit::occupancy(*arch, kernel, launch, max_dynamic_shared);
    }
    std::int64_t threads() const { return launch.block.volume(); }
    std::int64_t shared_bytes() const { return kernel.static_shared + launch.shared_bytes; }

    Scenario with_threads(std::int64_t threads) const;
    Scenario with_registers(std::int64_t registers) const;
    /// With this much shared memory in all, static and dynamic.
    Scenario with_shared_bytes(std::int64_t bytes) const;
};

struct CurvePoint {
    std::int64_t value = 0;
    Occupancy occupancy;
};

/// A point for each whole number of warps.
std::vector<CurvePoint> curve_by_threads(const Scenario& scenario);
/// These two are staircases, with a point at the largest value of each stair.
std::vector<CurvePoint> curve_by_registers(const Scenario& scenario);
std::vector<CurvePoint> curve_by_shared_bytes(const Scenario& scenario);

/// The block sizes of the highest occupancy, ascending; none if no size fits.
std::vector<std::int64_t> best_block_sizes(const Scenario& scenario);
/// The one of those that is nearest to `threads`, or `threads` if there is none.
std::int64_t best_block_size_near(const Scenario& scenario, std::int64_t threads);

/// How a grid runs if all its blocks take equally long.
struct Waves {
    std::int64_t count = 0;
    std::int64_t blocks_per_wave = 0;
    std::int64_t last_wave_blocks = 0;

    /// The part of the last wave's places that stays empty.
    double last_wave_waste() const { return 1 - 1.0 * last_wave_blocks / blocks_per_wave; }
    /// The part of all waves' places that stays empty.
    double waste() const { return last_wave_waste() / count; }
};

/// The waves of the scenario's grid, each of which holds whole clusters. A block must fit, and
/// there must be an SM.
Waves waves(const Scenario& scenario, int sm_count);

/// Estimates of one kernel that does the work of several.
struct Fusion {
    KernelResources reusing;  ///< The parts run in turn and reuse registers and shared memory.
    KernelResources adding;   ///< Everything of every part is live at once.
};

Fusion fuse(const Architecture& arch, std::span<const KernelResources> parts);

}  // namespace warpfit
