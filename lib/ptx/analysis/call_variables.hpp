#pragma once

#include "ptx/analysis/program.hpp"

namespace warpfit::ptx {

/// Replaces the `.param` variables that carried the arguments and results of inlined calls, since
/// PTX allows them only around a call. One becomes registers if it is read in the pieces in which
/// it is written, so that pointers can be followed through it; any other becomes local memory.
void lower_call_variables(Program& program);

}  // namespace warpfit::ptx
