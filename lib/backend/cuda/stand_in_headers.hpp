#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace warpfit {

/// Writes the headers of HIP that kernels include, and that NVRTC and nvcc lack.
void write_hip_stand_in_headers(const std::filesystem::path& folder);

/// What HIP kernels use that CUDA spells otherwise. HIP's own headers for NVIDIA are for hosts.
const char* hip_prelude();
/// The same for the calls of HIP's runtime in these files, so that their host code parses.
std::string hip_host_prelude(const std::map<std::string, std::string>& files);

}  // namespace warpfit
