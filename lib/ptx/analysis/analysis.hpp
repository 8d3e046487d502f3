#pragma once

#include <vector>

#include "ptx/analysis/control_flow.hpp"
#include "ptx/analysis/origins.hpp"
#include "ptx/analysis/parameters.hpp"
#include "ptx/analysis/sharing.hpp"

namespace warpfit::ptx {

/// A program as it was written, and what is known of it.
struct Analysis {
    Program program;
    ControlFlow flow;
    Sharing sharing;
    std::vector<ParameterLoad> parameter_loads;
    Origins origins;
};

/// Throws Refusal.
Analysis analyse_program(Program program, Effort& effort);

}  // namespace warpfit::ptx
