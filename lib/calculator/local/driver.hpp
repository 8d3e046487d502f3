#pragma once

#include <optional>
#include <string>

#include "calculator_local/kernel_file.hpp"
#include "worker/worker.hpp"

namespace warpfit::calculator {

/// The CUDA or HIP device with this id or key. Throws InputError.
DeviceInfo find_gpu(const std::string& name);

/// This machine's first GPU for a language, if it has one.
std::optional<DeviceInfo> first_gpu(Backend backend);

/// Throws InputError if the model does not know its architecture.
Target model_target(const DeviceInfo& device);

/// Asks the device's driver for the resources and occupancy of each detailed entry, and adds its
/// answer to the entry. `file` is null where the kernel was given as numbers.
void ask_driver(const DeviceInfo& device, const KernelFile* file, Answer& answer);

}  // namespace warpfit::calculator
