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
    /// points to `config` and `buffer`, which this fills in.
    KernelLaunch replace(const KernelLaunch& launch, CUlaunchConfig& config,
                         ParameterBuffer& buffer) const {
        const CUlaunchConfig& given = *launch.config;
        const ptx::Geometry geometry = grids.geometry_at(grid_of(given));
        packing.fill(buffer, launch.parameters, geometry);
        const ptx::Extent grid = grids.grid_for(geometry);
        config = {grid[0],
                  grid[1],
                  grid[2],
                  block[0],
                  block[1],
                  block[2],
                  range.shared_bytes,
                  given.hStream,
                  given.attrs,
                  given.numAttrs};
        return {&config, function, nullptr, buffer.extra.data()};
    }

    LaunchRange range;
    State state = State::unchecked;
    bool has_guards;                ///< On scalars or pointers.
    Route* next = nullptr;          ///< The one to try after it.
    CUfunction function = nullptr;  ///< Null until the variant is loaded.
    ptx::Extent block{};            ///< The variant's.
    ptx::GridMapping grids;
    ParameterPacking packing;
    const ptx::LaunchRule& rule;
    std::vector<std::pair<ptx::Slot, std::uint64_t>> fixed_scalars;
    PointerChecks pointer_checks;
};

}  // namespace warpfit::inject
