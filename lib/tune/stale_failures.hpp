#pragma once

#include <vector>

#include "core/sweep.hpp"

namespace warpfit {

/// Removes the stored failures that may no longer hold, and returns their configs. A failure is in
/// doubt under another driver or compiler than `device` has, under a longer timeout, and whenever
/// the request asks for retries. A failed check at an awkward size is reset to `not_run` likewise.
std::vector<Config> remove_stale_failures(std::vector<Trial>& stored, const SweepRequest& request,
                                          const DeviceInfo& device);

}  // namespace warpfit
