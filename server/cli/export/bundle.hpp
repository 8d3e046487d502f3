#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "options/kernel_name.hpp"

namespace warpfit::cli {

/// `export --bundle`: writes the plans and binaries of these kernels, or with no names of all that
/// are tuned, and says what it wrote. An empty `device` means each on which they were tuned.
void export_bundle(const Globals& globals, const std::vector<KernelName>& names,
                   const std::string& device, const std::string& file);

}  // namespace warpfit::cli
