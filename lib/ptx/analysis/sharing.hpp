#pragma once

#include <string>

#include "ptx/analysis/program.hpp"

namespace warpfit::ptx {

/// What ties a program's threads and blocks together. Each text is empty if nothing does, and is
/// otherwise the causes, as a clause about the kernel.
struct Sharing {
    /// Why threads must keep their place in their block and warp, and run at the same time.
    std::string threads;
    /// Why blocks must run where and when the device would run them.
    std::string blocks;
    /// Why a load may have to see what something else writes while the kernel runs.
    std::string memory;
    bool blocks_may_wait = false;
};

/// `polling` is what `find_polling` found.
Sharing find_sharing(const Program& program, const Instruction* polling);

}  // namespace warpfit::ptx
