#pragma once

#include <functional>
#include <optional>
#include <string>

namespace warpfit {

/// Watches an NVIDIA GPU on which this process has a context. The function says whether another
/// process has had one since it was last called. Without NVML it always says no.
/// `siblings_share` says that the other children of this process's parent have contexts there too.
std::function<bool()> watch_nvidia_load(const std::string& hardware_id, bool siblings_share);

/// For how much of the last second or so the GPU was running kernels, if NVML tells.
std::optional<unsigned> nvidia_busy_percent(const std::string& hardware_id);

}  // namespace warpfit
