#pragma once

#include <vector>

#include "core/device.hpp"
#include "driver/opencl/api.hpp"

namespace warpfit::opencl {

/// The devices of all platforms, GPUs first. `opencl:N` is the Nth. Throws Failure if there is no
/// loader.
std::vector<cl_device_id> devices();

/// Throws a Failure that names the likely cause.
Owned<cl_context> create_context(cl_device_id device);

/// All but the id, which is the device's place in devices().
DeviceInfo describe(cl_device_id device);

}  // namespace warpfit::opencl
