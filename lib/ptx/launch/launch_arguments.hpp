#pragma once

#include <cstring>

#include "ptx_launch/launch_rule.hpp"

/// The part of a variant's launch that reads the parameters. It runs at every launch, between calls
/// of a driver that empty the processor's caches, so it is inline and calls no library.
namespace warpfit::ptx {

inline std::uint64_t bits_at(const Slot& slot, const OriginalLaunch& original) noexcept {
    const char* place = static_cast<const char*>(original.parameters[slot.parameter]) + slot.offset;
    const auto load = [&](auto bits) -> std::uint64_t {
        std::memcpy(&bits, place, sizeof bits);
        return bits;
    };
    switch (slot.bytes) {
        case 8:
            return load(std::uint64_t{});
        case 4:
            return load(std::uint32_t{});
        case 2:
            return load(std::uint16_t{});
        default:
            return load(std::uint8_t{});
    }
}

Mismatch check_allocations(const LaunchRule& rule, const LoadedVariant& loaded,
                           const OriginalLaunch& original) noexcept;

/// The second half of plan_launch(), for launches that have passed plan_shape().
inline Mismatch check_arguments(const LaunchRule& rule, const LoadedVariant& loaded,
                                const OriginalLaunch& original) noexcept {
    if (original.parameters == nullptr && rule.parameter_count != 0) [[unlikely]] {
        return Mismatch::invalid_launch;
    }
    for (const auto& [slot, bits] : rule.variant.fixed_scalars) {
        if (bits_at(slot, original) != bits) {
            return Mismatch::other_scalar;
        }
    }
    return rule.pointers.empty() ? Mismatch::none : check_allocations(rule, loaded, original);
}

/// Fills `parameters`, for which `parameter_count + 2` places are enough, with the variant's, as
/// `cuLaunchKernel` takes them. They point into the other arguments.
inline void list_parameters(const LaunchRule& rule, const LoadedVariant& loaded,
                            const OriginalLaunch& original, const VariantLaunch& launch,
                            const void** parameters) noexcept {
    for (std::uint32_t index = 0; index < rule.parameter_count; ++index) {
        parameters[index] = original.parameters[index];
    }
    parameters[rule.parameter_count] = &launch.geometry;
    parameters[rule.parameter_count + 1] = loaded.variables.data();
}

}  // namespace warpfit::ptx
