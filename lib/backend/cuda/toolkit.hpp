#pragma once

#include <string>

#include "base/shared_library.hpp"

/// Finds the parts of a CUDA toolkit: in CUDA_HOME or CUDA_PATH, in warpfit's environments(), in
/// /usr/local, or on the loader's path. Of several, each function takes the first that fits.
namespace warpfit {

/// A library such as `libcupti.so`, of a release that this machine's driver and all of its GPUs
/// take. Throws a Failure that explains any mismatch.
SharedLibrary open_toolkit_library(const std::string& name);

/// A library that builds code for an architecture, such as `libnvrtc.so`. It need not fit the
/// driver if none does, since a dry run loads nothing. Throws Failure if there is none at all.
SharedLibrary open_compiler_library(const std::string& name, const std::string& architecture);

/// The same for a program such as `nvcc`, which may also be on PATH.
std::string find_toolkit_program(const std::string& name, const std::string& architecture);

/// What to do about a toolkit that does not fit, if CUDA `major` would.
std::string how_to_get_toolkit(int major);

}  // namespace warpfit
