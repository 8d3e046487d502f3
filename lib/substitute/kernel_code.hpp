#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ptx/kernel.hpp"

/// One kernel's code inside a module's image, which is a fatbin or the text of PTX.
namespace warpfit {

/// The PTX that holds the kernel, and that a device of this architecture would compile; nothing if
/// there is none. Throws InputError if the image is damaged.
std::optional<std::string> ptx_with_kernel(std::string_view image, const std::string& symbol,
                                           std::string_view architecture);

/// Identifies a kernel by its PTX with all that it calls, the names of its variables, and its
/// machine code. Other kernels of the module, line numbers and local names do not count.
/// Substitutes store it, so a change to what it covers makes them lose their kernels at the next
/// rebuild. Throws InputError if the analysis refused the kernel.
std::string kernel_code_hash(std::string_view image, const ptx::Kernel& kernel);

}  // namespace warpfit
