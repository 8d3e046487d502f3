#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/variant.hpp"
#include "ptx_launch/launch_rule.hpp"

namespace warpfit {

/// Grids of one magnitude differ by less than a factor of two in their number of blocks.
inline int magnitude_of(const ptx::Extent& grid) {
    return static_cast<int>(std::bit_width(ptx::volume(grid) | 1));
}

/// Launches of one block and amount of dynamic shared memory, whose grids lie between two along
/// each axis.
struct LaunchRange {
    ptx::Extent block{};
    std::uint32_t shared_bytes = 0;
    ptx::Extent smallest_grid{};
    ptx::Extent largest_grid{};

    bool holds(const ptx::Extent& grid, const ptx::Extent& other_block,
               std::uint32_t other_shared_bytes) const {
#pragma GCC unroll 3
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (block[axis] != other_block[axis] || grid[axis] < smallest_grid[axis] ||
                grid[axis] > largest_grid[axis]) [[unlikely]] {
                return false;
            }
        }
        return shared_bytes == other_shared_bytes;
    }
    void widen_to(const ptx::Extent& grid);
    bool operator==(const LaunchRange&) const = default;
};

/// A variant of an unmodified program's kernel, with all that `warpfit run` needs to launch it in
/// that kernel's place.
struct Substitute {
    std::string name;  ///< Of the kernel in the store.
    std::string symbol;
    std::string device_key;
    std::string code_hash;  ///< See kernel_code_hash().
    /// The content hash of the fatbin or PTX in which the kernel was tuned. In that very module it
    /// is known without being parsed.
    std::string module_hash;

    std::string cubin;
    ptx::LaunchRule rule;
    std::vector<LaunchRange> launches;  ///< Those at which it was found right, and no slower.
    double tolerance = 0;               ///< For outputs in which the original differs from itself.
    bool uses_doubles = false;
};

/// The line `warpfit-substitute VERSION`, a line of JSON, then the cubin.
std::string encode_substitute(const Substitute& substitute);
/// Throws InputError that starts with `origin`.
Substitute decode_substitute(std::string_view bytes, std::string_view origin);

/// A bundle carries an encoded substitute as a variant that no plan table names.
Variant as_bundled_variant(std::string encoded_substitute);
/// Those among a bundle's variants. Throws InputError that starts with `origin`.
std::vector<Substitute> substitutes_among(const std::vector<Variant>& variants,
                                          std::string_view origin);

}  // namespace warpfit
