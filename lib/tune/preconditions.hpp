#pragma once

#include <optional>
#include <string>

#include "backend/compiler.hpp"
#include "spec/spec.hpp"

/// What is checked of a spec and its default config before the others are tried.
namespace warpfit {

/// Throws InputError unless the default config compiled, to a kernel that takes the spec's
/// arguments.
void check_default(const Spec& spec, Backend backend, const Compiled& compiled);

/// A sentence that names the compiler, if the device's `compiler_version` is nvcc's or hipcc's.
std::optional<std::string> offline_compiler_note(const Spec& spec, const DeviceInfo& device);

/// Throws InputError if the arguments cannot be made at this size, or do not fit on the device.
void check_size(const Spec& spec, const Size& size, const DeviceInfo& device);

}  // namespace warpfit
