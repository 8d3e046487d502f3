#pragma once

#include <string>

#include "base/shared_library.hpp"

namespace warpfit {

/// Loads a library of the CUDA toolkit, such as `libnvrtc.so`: from CUDA_HOME or CUDA_PATH, the
/// toolkit that warpfit was built with, /usr/local/cuda, or the loader's path. Throws Failure.
SharedLibrary open_toolkit_library(const std::string& name);

}  // namespace warpfit
