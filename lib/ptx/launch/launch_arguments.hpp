#pragma once

#include <cstring>

#include "ptx_launch/launch_rule.hpp"

/// The part of a variant's launch that reads the parameters. It runs at every launch, between calls
/// of a driver that empty the processor's caches, so it is inline and calls no library.
namespace warpfit::ptx {

inline std::uint64_t bits_at(const Slot& slot, const void* const* parameters) noexcept {
    const char* place = static_cast<const char*>(parameters[slot.parameter]) + slot.offset;
    const auto load = [&](auto bits) -> std::uint64_t {
        std::memcpy(&bits, place, sizeof bits);
        return bits;
    };
    if (slot.bytes < 4) [[unlikely]] {
        return slot.bytes == 2 ? load(std::uint16_t{}) : load(std::uint8_t{});
    }
    return slot.bytes == 4 ? load(std::uint32_t{}) : load(std::uint64_t{});
}

/// Whether the pointers that must be apart are. The parameters have passed check_scalars().
Mismatch check_allocations(const LaunchRule& rule, const LoadedVariant& loaded,
                           const void* const* parameters) noexcept;

/// `fixed_scalars` are the variant's, or a copy that is quicker to walk.
template <class Scalars>
Mismatch check_scalars(const LaunchRule& rule, const Scalars& fixed_scalars,
                       const void* const* parameters) noexcept {
    if (parameters == nullptr && rule.parameter_count != 0) [[unlikely]] {
        return Mismatch::invalid_launch;
    }
    std::uint64_t differing = 0;
    for (const auto& [slot, bits] : fixed_scalars) {
        differing |= bits_at(slot, parameters) ^ bits;
    }
    if (differing != 0) [[unlikely]] {
        return Mismatch::other_scalar;
    }
    return Mismatch::none;
}

}  // namespace warpfit::ptx
