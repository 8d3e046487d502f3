#pragma once

#include <stop_token>

#include "backend/compiler.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// Throws InputError unless the default config compiled, to a kernel that takes the spec's
/// arguments.
void check_default(const Spec& spec, Backend backend, const Compiled& compiled);

/// A sentence that names the compiler, if the device's `compiler_version` is nvcc's or hipcc's.
std::optional<std::string> offline_compiler_note(const Spec& spec, const DeviceInfo& device);

/// The first of `devices` for which the spec has a source; null if there is none.
const DeviceInfo* first_device_for(const Spec& spec, const std::vector<DeviceInfo>& devices);

/// Compiles the default config for that device, or failing that for another of its back end, and
/// checks it without running anything. Does nothing if there is no such device. Throws InputError.
void check_spec(const Spec& spec, const std::vector<DeviceInfo>& devices);

/// Throws InputError if the arguments cannot be made at this size, or do not fit on the device.
void check_size(const Spec& spec, const Size& size, const DeviceInfo& device);

/// Throws InputError for a captured launch, which must stay in its folder.
void refuse_capture(const Spec& spec);

}  // namespace warpfit
