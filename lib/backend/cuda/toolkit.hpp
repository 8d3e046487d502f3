#pragma once

#include <string>

#include "base/shared_library.hpp"

namespace warpfit {

/// Loads a library of the CUDA toolkit, such as `libnvrtc.so`: from CUDA_HOME or CUDA_PATH, the
/// toolkit that warpfit was built with, /usr/local/cuda, or the loader's path. Throws Failure.
SharedLibrary open_toolkit_library(const std::string& name);

/// The file of a program of the toolkit, such as `nvcc`: in CUDA_HOME or CUDA_PATH, on PATH, in the
/// toolkit that warpfit was built with, or in /usr/local/cuda. Throws Failure.
std::string find_toolkit_program(const std::string& name);

}  // namespace warpfit
