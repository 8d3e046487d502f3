#pragma once

#include <filesystem>
#include <vector>

#include "ptx/kernel.hpp"

namespace warpfit {

/// Which rewrites are legal for each NVIDIA kernel of a program, library, object, fatbin, cubin or
/// PTX file. A kernel that is there only as machine code has all of them refused, with the flag
/// that would embed its PTX. Throws InputError, also if the file has no such kernel.
std::vector<ptx::Kernel> survey_file(const std::filesystem::path& path);

/// Why a kernel that has only machine code for an architecture, such as `sm_90`, cannot be
/// rewritten, and which flags would change that.
std::string missing_ptx_advice(std::string_view architecture);

}  // namespace warpfit
