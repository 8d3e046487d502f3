#pragma once

#include <string_view>

namespace warpfit::ptx {

/// Why the original kernel must serve a launch.
enum class Mismatch {
    none,
    invalid_launch,
    cooperative_or_clustered,
    not_loaded,
    other_block,
    other_grid,
    other_scalar,
    too_large,
    too_many_registers,
    unknown_allocation,
    same_allocation,
};

/// Inline, so that a refused launch whose reason nobody reads pays no call for it.
constexpr std::string_view describe(Mismatch mismatch) noexcept {
    switch (mismatch) {
        case Mismatch::none:
            return "the variant serves the launch";
        case Mismatch::invalid_launch:
            return "the original launch is not valid";
        case Mismatch::cooperative_or_clustered:
            return "the launch is cooperative or has clusters";
        case Mismatch::not_loaded:
            return "the variant's variables, occupancy or allocations were not looked up";
        case Mismatch::other_block:
            return "the variant was made for another block";
        case Mismatch::other_grid:
            return "the variant was made for another grid";
        case Mismatch::other_scalar:
            return "the variant was made for another value of a parameter";
        case Mismatch::too_large:
            return "the grid is too large for the variant";
        case Mismatch::too_many_registers:
            return "the variant has too many registers for the block";
        case Mismatch::unknown_allocation:
            return "a pointer lies in no known allocation";
        case Mismatch::same_allocation:
            return "two pointers that must be apart lie in one allocation";
    }
    return {};
}

}  // namespace warpfit::ptx
