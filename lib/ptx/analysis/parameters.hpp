#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ptx/analysis/program.hpp"
#include "ptx_launch/variant.hpp"

namespace warpfit::ptx {

/// A load, into one register, of a value at a fixed place in the kernel's parameters.
struct ParameterLoad {
    std::size_t position = 0;  ///< Of the instruction in the kernel's body.
    Slot slot;
    std::string type;  ///< As it is loaded: `s32`, `f64`.
    std::string result;
};

/// In the order of the body. Loads at an offset that the kernel computes are left out.
std::vector<ParameterLoad> parameter_loads(const Program& program);

}  // namespace warpfit::ptx
