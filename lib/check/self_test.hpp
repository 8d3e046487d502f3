#pragma once

#include <optional>

#include "core/device.hpp"

namespace warpfit {

/// Sweeps a small kernel on a device, storing nothing. Two configs must give the known answer, and
/// one that is wrong on purpose must be caught. Returns what went wrong, if anything.
std::optional<std::string> self_test(const DeviceInfo& device);

}  // namespace warpfit
