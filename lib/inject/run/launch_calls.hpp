#pragma once

#include <string_view>

#include "run/bound_variant.hpp"
#include "run/driver_call.hpp"

/// The calls of the kinds `launch` and `launch_extended`.
namespace warpfit::inject {

struct RequestedLaunch {
    KernelLaunch launch;
    std::string_view obstacle;  ///< Why no variant could make it; empty if one may.
};

RequestedLaunch read_launch(const DriverCall& call);

/// Makes the call with another kernel, shape and parameters, and with its own stream and
/// attributes.
int launch_instead(const DriverCall& call, const KernelLaunch& launch);

/// Whether an attribute of a launch or of a graph's node means the same for a variant.
bool suits_variants(const CUlaunchAttribute& attribute);

inline constexpr std::string_view attribute_obstacle =
    "the launch is cooperative, or has clusters or another attribute that a variant cannot take";
inline constexpr std::string_view packed_obstacle = "its arguments are passed as one packed buffer";

}  // namespace warpfit::inject
