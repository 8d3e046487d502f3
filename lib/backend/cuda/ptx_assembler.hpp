#pragma once

#include <string>

#include "backend/compiler.hpp"

namespace warpfit {

/// The cubin that `ptxas` makes for the request's architecture, with its limit on registers and its
/// options. Throws InputError, also for an option that only a source can take, or Failure if there
/// is no ptxas. nvJitLink is not used for this: it makes relocatable code, in which a kernel that
/// calls a function can take twice the registers that nvcc gives it. The warnings of ptxas
/// are added to `warnings`.
std::string assemble_ptx(const std::string& ptx, const CompileRequest& request,
                         std::string& warnings);

}  // namespace warpfit
