#pragma once

#include <string>
#include <string_view>

#include "calculator_local/source.hpp"
#include "compile/compile_worker.hpp"
#include "occupancy/advice.hpp"

namespace warpfit::calculator {

/// The module, with `bounds` in place of the limits on threads and registers that each kernel has.
std::string with_launch_bounds(std::string_view ptx, const LaunchBounds& bounds);

/// Its cubin, as a sweep would assemble it. Throws InputError.
MachineCode assemble(CompileWorker& worker, const std::string& ptx, const std::string& target);

}  // namespace warpfit::calculator
