#pragma once

#include <memory>

#include "backend/compiler.hpp"
#include "backend/device.hpp"

namespace warpfit {

/// hiprtc, which compiles HIP sources for AMD. Throws Failure if it is not installed.
std::unique_ptr<Compiler> make_hiprtc_compiler();
/// hipcc, for the device code of the same sources. Throws Failure if it is not installed.
std::unique_ptr<Compiler> make_hipcc_compiler();

/// Text before a source that gives each kernel the request's limit on registers, if it has one.
std::string amd_register_limit(const CompileRequest& request);

std::unique_ptr<Platform> make_hip_platform();

}  // namespace warpfit
