#pragma once

#include <string>

#include "backend/compiler.hpp"

namespace warpfit {

/// The cubin that `ptxas` makes for the request's architecture, with its limit on registers and its
/// options. Throws InputError, also for an option that PTX is past, or Failure if there is no
/// ptxas.
///
/// nvJitLink assembles PTX too, but as relocatable code, in which a kernel that calls a function
/// can use twice the registers that it gets from nvcc or the driver.
std::string assemble_ptx(const std::string& ptx, const CompileRequest& request);

}  // namespace warpfit
