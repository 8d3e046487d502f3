#pragma once

#include <string>

#include "ptx/module.hpp"

namespace warpfit::ptx {

/// PTX that assembles to the same machine code as the text that the module was parsed from.
std::string to_text(const Module& module);

std::string to_text(const Operand& operand);

}  // namespace warpfit::ptx
