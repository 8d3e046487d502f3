#pragma once

#include <filesystem>

namespace warpfit {

/// Writes stand-ins for the headers of the C library that kernels include. NVRTC lacks those, and
/// the system's clash with what hiprtc has built in.
void write_c_headers(const std::filesystem::path& folder);

}  // namespace warpfit
