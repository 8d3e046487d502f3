#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backend/compiler.hpp"

/// What NVRTC and nvcc share: one spec's options suit both, and both print ptxas's report.
namespace warpfit {

/// `maxrregcount` for `--maxrregcount=64`.
std::string_view option_name(std::string_view option);

/// Whether the request's code is relocatable, and so has to be linked.
bool is_relocatable(const CompileRequest& request);

/// `given` and what else the request asks for, as the request's compiler takes them. Options that
/// change nothing in the device code of that compiler are left out.
std::vector<std::string> nvidia_options(const CompileRequest& request,
                                        const std::vector<std::string>& given);

/// Takes the spills from ptxas's report, which alone tells them from the rest of the stack frame,
/// and then the report out of the log.
void read_ptxas_report(const CompileRequest& request, Compiled& compiled);

}  // namespace warpfit
