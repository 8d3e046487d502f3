#pragma once

#include <optional>

#include "base/files.hpp"
#include "core/device.hpp"

namespace warpfit {

/// The right to time kernels on a device, among all of the machine's processes and users, whichever
/// back end they use. It ends when the descriptor is closed, as it is when its process dies.
/// Nothing if another has it. Throws Failure.
std::optional<Descriptor> try_lock_device(const DeviceInfo& device);

}  // namespace warpfit
