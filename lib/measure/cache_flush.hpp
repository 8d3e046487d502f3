#pragma once

#include <cstddef>

#include "core/device.hpp"

namespace warpfit {

/// The bytes to overwrite for a cold cache: twice the device's last-level cache.
std::size_t flush_bytes(const DeviceInfo& info);

}  // namespace warpfit
