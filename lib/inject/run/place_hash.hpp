#pragma once

#include <cstdint>

namespace warpfit::inject {

/// The place of a handle, or the like, in a table of 2^Bits places.
template <int Bits>
constexpr std::uint32_t hashed_place(std::uint64_t key) {
    return static_cast<std::uint32_t>(key) * 0x9e3779b1 >> (32 - Bits);
}

}  // namespace warpfit::inject
