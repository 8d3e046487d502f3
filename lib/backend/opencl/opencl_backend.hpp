#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/compiler.hpp"
#include "backend/device.hpp"

namespace warpfit {

/// The compiler of the device `opencl:ordinal`.
std::unique_ptr<Compiler> make_opencl_compiler(int ordinal);

/// What OpenCL cannot tell of a GPU, and a vendor's library may. Both take its hardware id.
struct VendorSensors {
    /// Makes the function behind Device::contended().
    std::function<std::function<bool()>(const std::string&)> watch_load;
    std::function<std::unique_ptr<EnergyMeter>(const std::string&)> energy_meter;
};

std::unique_ptr<Platform> make_opencl_platform(VendorSensors sensors);

}  // namespace warpfit
