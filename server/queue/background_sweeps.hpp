#pragma once

#include "store/sweeps.hpp"

/// The sweeps that the daemon queues by itself.
namespace warpfit {

/// Sweeps that time the finalists again, wherever a winner on this device's class was measured with
/// another driver or compiler than it has now.
std::vector<QueuedSweep> rechecks_for(Store& store, const DeviceInfo& device);

/// A sweep of the size that applications have missed most often, unless the device is in use. Each
/// size is offered once for each version of its kernel.
std::optional<QueuedSweep> take_missed_size(Store& store, const DeviceInfo& device);

}  // namespace warpfit
