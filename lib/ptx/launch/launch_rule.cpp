#include "ptx_launch/launch_rule.hpp"

#include <algorithm>

#include "ptx_launch/launch_arguments.hpp"

namespace warpfit::ptx {
namespace {

Mismatch check_shape(const LaunchRule& rule, const OriginalLaunch& original) {
    const auto differs = [](const Extent& wanted, const Extent& given) {
        return wanted[0] != 0 && wanted != given;
    };
    if (!is_valid_grid(original.grid) || !is_valid_block(original.block) ||
        volume(original.block) > rule.max_threads || differs(rule.required_block, original.block)) {
        return Mismatch::invalid_launch;
    }
    if (original.cooperative_or_clustered) {
        return Mismatch::cooperative_or_clustered;
    }
    const Variant& variant = rule.variant;
    const bool exceeds_bounds = variant.max_threads != 0 && !variant.uses(Rewrite::reshape) &&
                                volume(original.block) > variant.max_threads;
    if (exceeds_bounds || differs(variant.fixed_block, original.block)) {
        return Mismatch::other_block;
    }
    return differs(variant.fixed_grid, original.grid) ? Mismatch::other_grid : Mismatch::none;
}

}  // namespace

Mismatch check_allocations(const LaunchRule& rule, const LoadedVariant& loaded,
                           const void* const* parameters) noexcept {
    std::array<std::uint64_t, most_pointers> allocations;  // 0 where the value is no address.
    for (std::size_t i = 0; i < rule.pointers.size(); ++i) {
        const Pointer& pointer = rule.pointers[i];
        const std::uint64_t address = pointer.variable ? loaded.variables[*pointer.variable]
                                                       : bits_at(pointer.slot, parameters);
        allocations[i] = address == 0 ? 0 : loaded.allocation_of(address);
        if (allocations[i] == 0 && address != 0 && !(pointer.may_be_number && is_offset(address))) {
            return Mismatch::unknown_allocation;
        }
    }
    for (const auto& [first, second] : rule.apart) {
        if (allocations[first] != 0 && allocations[first] == allocations[second]) {
            return Mismatch::same_allocation;
        }
    }
    return Mismatch::none;
}

std::optional<Geometry> geometry_of(const Variant& variant, const Extent& grid,
                                    const Extent& block) noexcept {
    const GridMapping mapping(variant, block, 0);
    if (!mapping.can_count(grid)) {
        return std::nullopt;
    }
    const Geometry geometry = mapping.geometry_at(grid);
    // So far below 2^32, an index can step past the end of its axis without wrapping.
    if (std::ranges::max(geometry.reshaped_grid) > INT32_MAX) {
        return std::nullopt;
    }
    const Extent& coarse = geometry.coarse_grid;
    const std::uint64_t plane = std::uint64_t{coarse[0]} * coarse[1];
    if (variant.uses(Rewrite::order) &&
        (plane > UINT32_MAX || std::uint64_t{variant.column_width} * coarse[1] > UINT32_MAX)) {
        return std::nullopt;
    }
    if (variant.uses(Rewrite::persistent) && (plane > INT32_MAX || volume(coarse) > INT32_MAX)) {
        return std::nullopt;
    }
    return geometry;
}

VariantLaunch plan_shape(const LaunchRule& rule, const LoadedVariant& loaded,
                         const OriginalLaunch& original) noexcept {
    const Variant& variant = rule.variant;
    if (loaded.variables.size() != rule.variables.size() ||
        (variant.uses(Rewrite::persistent) && loaded.blocks_at_once == 0) ||
        (!rule.pointers.empty() && !loaded.allocation_of)) {
        return {Mismatch::not_loaded};
    }
    if (const Mismatch mismatch = check_shape(rule, original); mismatch != Mismatch::none) {
        return {mismatch};
    }
    const auto geometry = geometry_of(variant, original.grid, original.block);
    if (!geometry) {
        return {Mismatch::too_large};
    }
    const Extent grid =
        GridMapping(variant, original.block, loaded.blocks_at_once).grid_for(*geometry);
    if (!is_valid_grid(grid)) {
        return {Mismatch::too_large};
    }
    const Extent& block = variant.uses(Rewrite::reshape) ? variant.block : original.block;
    if (volume(block) > loaded.max_threads) {
        return {Mismatch::too_many_registers};
    }
    return {.grid = grid, .block = block, .geometry = *geometry};
}

VariantLaunch plan_launch(const LaunchRule& rule, const LoadedVariant& loaded,
                          const OriginalLaunch& original) noexcept {
    VariantLaunch launch = plan_shape(rule, loaded, original);
    if (launch.mismatch == Mismatch::none) {
        launch.mismatch = check_scalars(rule, rule.variant.fixed_scalars, original.parameters);
    }
    if (launch.mismatch == Mismatch::none) {
        launch.mismatch = check_allocations(rule, loaded, original.parameters);
    }
    return launch;
}

void list_parameters(const LaunchRule& rule, const LoadedVariant& loaded,
                     const OriginalLaunch& original, const VariantLaunch& launch,
                     const void** parameters) noexcept {
    std::copy_n(original.parameters, rule.parameter_count, parameters);
    parameters[rule.parameter_count] = &launch.geometry;
    parameters[rule.parameter_count + 1] = loaded.variables.data();
}

std::string_view describe_misfit(const LaunchRule& rule, int variant_blocks,
                                 int original_blocks) noexcept {
    if (variant_blocks == 0) {
        return "a multiprocessor cannot hold one block of the variant";
    }
    return rule.blocks_may_wait && variant_blocks < original_blocks
               ? "its blocks may wait for each other, and fewer of them would run at once"
               : "";
}

}  // namespace warpfit::ptx
