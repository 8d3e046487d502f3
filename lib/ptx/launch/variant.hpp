#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpfit::ptx {

/// The size of a block or a grid along x, y and z. All zero means that none is given.
using Extent = std::array<std::uint32_t, 3>;

enum class Rewrite { reshape, coarsen, persistent, order, bounds, constants, read_only, promote };

inline constexpr std::array<std::string_view, 8> rewrite_names{
    "reshape", "coarsen", "persistent", "order", "bounds", "constants", "read_only", "promote"};

/// A value that a kernel reads from its parameters: a whole parameter, or a member of a struct.
struct Slot {
    std::uint32_t parameter = 0;  ///< Counted from 0.
    std::uint32_t offset = 0;     ///< In bytes from the parameter's start.
    std::uint32_t bytes = 0;      ///< 1, 2, 4 or 8.

    auto operator<=>(const Slot&) const = default;
};

/// Which rewrites to make, and how. The default changes nothing. Any of them combine: the kernel is
/// reshaped first, then coarsened, then its blocks are ordered, then they are made persistent.
struct Variant {
    Extent block{};        ///< `reshape`: the new block.
    bool swap_xy = false;  ///< `reshape`: the new x runs along the old y, and the new y along x.

    std::uint32_t coarsen = 1;       ///< `coarsen`: a block does the work of so many neighbours,
    std::uint32_t coarsen_axis = 0;  ///< which lie along x (0), y (1) or z (2),
    bool interleave = false;         ///< instruction by instruction, and not one after the other.

    /// `persistent`: the grid is this many times the blocks that the device holds at once.
    std::uint32_t waves = 0;

    std::uint32_t column_width = 0;  ///< `order`: blocks run down columns of this many blocks.

    /// `bounds`: the largest block to compile for. With `block` or `fixed_block`, it is that one's.
    std::uint32_t max_threads = 0;
    std::uint32_t min_blocks = 0;  ///< `bounds`: registers for so many blocks on a multiprocessor.

    Extent fixed_block{};  ///< `constants`: the only original block that the variant serves.
    Extent fixed_grid{};   ///< `constants`: the only original grid.
    std::map<Slot, std::uint64_t> fixed_scalars;  ///< `constants`: their bits, zero-extended.

    bool read_only = false;
    bool promote = false;

    bool uses(Rewrite rewrite) const noexcept;
    bool operator==(const Variant&) const = default;
};

/// Throws InputError, which names the value, if one is out of range or lacks another that it needs.
void check_variant(const Variant& variant);

/// A variant as named integers, such as the defines of a sweep. The names are those of its members,
/// with `_x`, `_y` and `_z` for an extent; a fixed scalar is `scalar_PARAMETER_OFFSET_BYTES`.
using NamedValues = std::map<std::string, std::int64_t>;

/// Leaves out the values that are at their default.
NamedValues to_named_values(const Variant& variant);
/// An extent's missing axes are 1. Throws InputError.
Variant variant_from(const NamedValues& values);

/// x * y * z. It does not overflow for any block or grid that CUDA accepts.
constexpr std::uint64_t volume(const Extent& extent) {
    return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

/// Whether CUDA accepts the extent, on every GPU from sm_30.
constexpr bool is_valid_block(const Extent& block) {
    return block[0] <= 1024 && block[1] <= 1024 && block[2] <= 64 && volume(block) >= 1 &&
           volume(block) <= 1024;
}
constexpr bool is_valid_grid(const Extent& grid) {
    return grid[0] <= INT32_MAX && grid[1] <= 65535 && grid[2] <= 65535 && volume(grid) >= 1;
}

}  // namespace warpfit::ptx
