#pragma once

#include <optional>
#include <string>

#include "core/device.hpp"
#include "driver/runtime.hpp"

namespace warpfit::client {

/// The device for which a kernel is resolved.
struct TargetDevice {
    DeviceClass device_class;
    std::optional<DeviceLimits> limits;  ///< None if it was named by its key.
    int ordinal = 0;
};

/// The device of an OpenCL queue, else the one with this id or key, else the calling thread's, else
/// the first. Creates no context and synchronises nothing. Throws InputError or Failure.
TargetDevice find_device(const std::string& name, void* opencl_queue);

/// The runtime of CUDA or HIP. Throws Failure with the reason why there is none.
const gpu::Runtime& runtime_of(Backend backend);

}  // namespace warpfit::client
