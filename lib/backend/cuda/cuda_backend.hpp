#pragma once

#include <memory>

#include "backend/compiler.hpp"
#include "backend/device.hpp"

namespace warpfit {

/// NVRTC, which compiles CUDA and HIP sources for NVIDIA. Throws Failure if it is not installed.
std::unique_ptr<Compiler> make_nvrtc_compiler(const std::string& architecture);
/// nvcc, for the device code of the same sources. Throws Failure if it is not installed.
std::unique_ptr<Compiler> make_nvcc_compiler(const std::string& architecture);

std::unique_ptr<Platform> make_cuda_platform();

}  // namespace warpfit
