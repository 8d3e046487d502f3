#pragma once

#include <memory>
#include <string>

#include "backend/abilities.hpp"

namespace warpfit {

/// It starts NVML at its first reading, which fails if that does not know the device.
std::unique_ptr<EnergyMeter> make_nvidia_energy_meter(const std::string& hardware_id);

}  // namespace warpfit
