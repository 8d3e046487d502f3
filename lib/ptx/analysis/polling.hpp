#pragma once

#include "ptx/analysis/control_flow.hpp"

namespace warpfit::ptx {

/// An instruction by which a loop may wait for what another block writes; null if there is none.
const Instruction* find_polling(const Function& kernel, const ControlFlow& flow, Effort& effort);

}  // namespace warpfit::ptx
