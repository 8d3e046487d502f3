#pragma once

#include <string>
#include <vector>

namespace warpfit::gpu {

/// Where to look for a ROCm library such as `libamdhip64.so`: under ROCM_PATH, on the loader's
/// path and under /opt/rocm, the newest version first.
std::vector<std::string> rocm_library_candidates(const std::string& library);

}  // namespace warpfit::gpu
