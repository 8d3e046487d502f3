#pragma once

#include <optional>
#include <string>

#include "base/shared_library.hpp"

namespace warpfit::gpu {

/// A ROCm library such as `libamdhip64.so`. The copy that the process already has comes first,
/// since an application's streams and pointers mean nothing to another. Then the newest version
/// under ROCM_PATH, on the loader's path, under /opt/rocm, or in warpfit's environments().
std::optional<SharedLibrary> open_rocm_library(const std::string& name);

}  // namespace warpfit::gpu
