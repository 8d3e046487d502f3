#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "run/driver_call.hpp"
#include "run/parameter_buffer.hpp"
#include "run/pointer_checks.hpp"
#include "substitute/substitute.hpp"

namespace warpfit::inject {

inline ptx::Extent grid_of(const CUlaunchConfig& config) {
    return {config.gridDimX, config.gridDimY, config.gridDimZ};
}

/// All that a launch needs of one variant in one range of shapes, with what every launch reads
/// first. A BoundVariant fills it in. libwarpfit_audit.so follows it, so its functions are inline,
/// and neither allocate nor throw.
struct alignas(128) Route {
    enum class State : std::uint8_t { unchecked, open, closed };

    Route(const LaunchRange& range, const ptx::LaunchRule& rule, Allocations& allocations)
        : range(range),
          has_guards(!rule.variant.fixed_scalars.empty() || !rule.pointers.empty()),
          rule(rule),
          fixed_scalars(rule.variant.fixed_scalars.begin(), rule.variant.fixed_scalars.end()),
          pointer_checks(rule, allocations) {}

    bool covers(const CUlaunchConfig& given) const {
        return range.holds(grid_of(given), {given.blockDimX, given.blockDimY, given.blockDimZ},
                           given.sharedMemBytes);
    }

    /// What the guards say. It is `not_loaded` if the pointers must first be looked up.
    ptx::Mismatch recall_guards(const void* const* parameters) {
        const ptx::Mismatch mismatch = check_scalars(rule, fixed_scalars, parameters);
        return mismatch != ptx::Mismatch::none ? mismatch : pointer_checks.recall(parameters);
    }

    /// The variant's launch for one that the open route covers, and whose guards have passed. It
    /// is valid until the route or the buffer is used again.
    KernelLaunch replace(const KernelLaunch& launch, ParameterBuffer& buffer) {
        const CUlaunchConfig& given = *launch.config;
        if (has_several_grids) [[unlikely]] {
            set_grid(grid_of(given));
        }
        config.hStream = given.hStream;
        config.attrs = given.attrs;
        config.numAttrs = given.numAttrs;
        packing.fill(buffer, launch.parameters, geometry);
        return {&config, function, nullptr, buffer.extra.data()};
    }

    /// Fits `config` and `geometry` to the original's grid.
    void set_grid(const ptx::Extent& original) {
        grids.change_grid(geometry, original);
        const ptx::Extent grid = grids.grid_for(geometry);
        config.gridDimX = grid[0];
        config.gridDimY = grid[1];
        config.gridDimZ = grid[2];
    }

    LaunchRange range;
    State state = State::unchecked;
    bool has_guards;                ///< On scalars or pointers.
    bool has_several_grids = true;  ///< In its range.
    Route* next = nullptr;          ///< The one to try after it.
    CUfunction function = nullptr;  ///< Null until the variant is loaded.
    /// These two are of the last launch that took the route.
    CUlaunchConfig config{};
    ptx::Geometry geometry;
    ParameterPacking packing;
    ptx::GridMapping grids;
    const ptx::LaunchRule& rule;
    std::vector<std::pair<ptx::Slot, std::uint64_t>> fixed_scalars;
    PointerChecks pointer_checks;
};

}  // namespace warpfit::inject
