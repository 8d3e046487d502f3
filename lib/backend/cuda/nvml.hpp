#pragma once

#include <nvml.h>

#include <optional>
#include <string>

#include "base/shared_library.hpp"

namespace warpfit {

/// Readings of one NVIDIA GPU through NVML. It changes no setting. Each is empty where the driver
/// does not give it.
class Nvml {
public:
    /// Nothing if there is no NVML, or it does not know the device.
    static std::optional<Nvml> open(const std::string& hardware_id);

    /// A count, since NVML's process ids mean nothing inside a container.
    std::optional<unsigned> compute_processes() const;
    std::optional<unsigned> busy_percent() const;
    /// Since the driver was loaded. It advances in steps of 10 to 100 ms.
    std::optional<double> energy_uj() const;

private:
    Nvml(SharedLibrary library, nvmlDevice_t device) : library_(library), device_(device) {}

    SharedLibrary library_;
    nvmlDevice_t device_;
};

}  // namespace warpfit
