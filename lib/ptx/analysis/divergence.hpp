#pragma once

#include "ptx/analysis/control_flow.hpp"

namespace warpfit::ptx {

/// An instruction of the kernel that waits for other threads, and that some of a block's threads
/// may skip while others run it; null if there is none.
const Instruction* find_divergent_wait(const Program& program, const ControlFlow& flow,
                                       Effort& effort);

}  // namespace warpfit::ptx
