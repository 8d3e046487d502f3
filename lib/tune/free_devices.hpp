#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "base/files.hpp"
#include "core/device.hpp"

namespace warpfit {

struct LockedDevices {
    std::vector<DeviceInfo> devices;
    std::vector<Descriptor> locks;  ///< One for each.
};

/// Takes every one of the devices that is free, waiting until there is one. Calls `on_wait` before
/// each pause. Throws Stopped.
LockedDevices lock_free_devices(const std::vector<DeviceInfo>& devices, const std::stop_token& stop,
                                const std::function<void()>& on_wait);

}  // namespace warpfit
