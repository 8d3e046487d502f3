#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "ptx/analysis/program.hpp"

namespace warpfit::ptx {

/// Statements that run from the first to the last: only the first is a label, and only the last
/// branches or leaves. It is not to be confused with a block of threads.
struct BasicBlock {
    std::size_t begin = 0;  ///< Positions in the function's body.
    std::size_t end = 0;
    /// Where its last instruction jumps to, if it can, and then the next block, if it can go on.
    std::vector<std::size_t> successors;
    std::vector<std::size_t> predecessors;
};

/// Basic blocks that can all reach each other, in ascending order.
using Loop = std::vector<std::size_t>;

struct ControlFlow {
    static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

    /// In the order of the text. The last is empty, and stands for having left the function.
    std::vector<BasicBlock> blocks;
    /// Those that can run, each before its successors unless a loop leads back to them.
    std::vector<std::size_t> order;
    /// Each before the loops inside it. A loop with several entries is found too.
    std::vector<Loop> loops;

    std::size_t exit() const { return blocks.size() - 1; }
};

/// Of a Program's kernel.
ControlFlow control_flow(const Function& function, Effort& effort);

/// For each block, the nearest one that all paths from it to the exit pass: where threads that part
/// at its branch meet again. `ControlFlow::none` if there is no path.
std::vector<std::size_t> meeting_points(const ControlFlow& flow, Effort& effort);

/// The instruction that ends the block by branching or leaving; null if there is none.
const Instruction* terminator(const Function& function, const BasicBlock& block);

std::vector<const Instruction*> instructions_in(const Function& function, const ControlFlow& flow,
                                                const std::vector<std::size_t>& blocks);

}  // namespace warpfit::ptx
