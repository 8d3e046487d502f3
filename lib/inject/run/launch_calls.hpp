#pragma once

#include <string_view>

#include "run/driver_call.hpp"

namespace warpfit::inject {

/// Why no variant could make the launch; empty if one may.
[[gnu::noinline]] std::string_view obstacle_of(const KernelLaunch& launch);

/// The same question, without a call for a launch that has no attributes.
inline bool has_obstacle(const KernelLaunch& launch) {
    if (launch.config == nullptr || launch.extra != nullptr) [[unlikely]] {
        return true;
    }
    if (launch.config->numAttrs != 0) [[unlikely]] {
        return !obstacle_of({launch.config}).empty();
    }
    return false;
}

/// Whether an attribute of a launch or of a graph's node means the same for a variant.
bool suits_variants(const CUlaunchAttribute& attribute);

inline constexpr std::string_view attribute_obstacle =
    "the launch is cooperative, or has clusters or another attribute that a variant cannot take";
inline constexpr std::string_view packed_obstacle = "its arguments are passed as one packed buffer";

}  // namespace warpfit::inject
