#pragma once

#include <functional>
#include <memory>

#include "backend/compiler.hpp"
#include "backend/device.hpp"

/// The back ends of this build. Each function throws a Failure that says what is missing.
namespace warpfit {

/// Without an AMD GPU, HIP's devices are the NVIDIA ones, as they are for hipcc.
std::unique_ptr<Platform> make_platform(Backend backend);

std::unique_ptr<Compiler> make_compiler(const Target& target);

/// The number in `cuda:1`.
int ordinal_of(const std::string& device_id);

/// Whether the GPU with this hardware id is running kernels; false where that cannot be told.
bool is_busy(const std::string& hardware_id);

/// Makes a function that says whether an NVIDIA GPU has lately had more than one process on it.
std::function<bool()> watch_load(const std::string& hardware_id);

std::string find_toolkit_library(const std::string& name);

}  // namespace warpfit
