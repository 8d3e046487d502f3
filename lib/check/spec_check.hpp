#pragma once

#include <vector>

#include "core/device.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// The first of `devices` for which the spec has a source; null if there is none.
const DeviceInfo* first_device_for(const Spec& spec, const std::vector<DeviceInfo>& devices);

/// Compiles the default config for that device, or failing that for another of its back end, and
/// checks it without running anything. Does nothing if there is no such device. Throws InputError.
void check_spec(const Spec& spec, const std::vector<DeviceInfo>& devices);

/// Throws InputError for a captured launch, which must stay in its folder.
void refuse_capture(const Spec& spec);

}  // namespace warpfit
