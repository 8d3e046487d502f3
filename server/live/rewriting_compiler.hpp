#pragma once

#include <memory>

#include "backend/compiler.hpp"
#include "live/live_job.hpp"

namespace warpfit {

/// Compiles a config of the job's rewrite_spec() by rewriting the kernel's PTX, which `assembler`
/// then assembles. Any other request goes to `assembler` as it is. The job must outlive it.
std::unique_ptr<Compiler> make_rewriting_compiler(const LiveJob& job,
                                                  std::unique_ptr<Compiler> assembler);

}  // namespace warpfit
