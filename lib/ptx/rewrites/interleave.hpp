#pragma once

#include <string>
#include <vector>

#include "ptx/analysis/analysis.hpp"
#include "ptx/rewrites/code.hpp"

namespace warpfit::ptx {

/// One of the original threads whose work a thread does.
struct OldThread {
    std::string exists;  ///< A predicate.
    Substitutes ids;
};

/// Throws Refusal unless the kernel's body can be written without branches.
void check_interleave(const Analysis& analysis);

/// Writes each instruction of the kernel's body once for each thread, with registers of its own.
/// Branches become predicates, so the threads' loads are all under way before the first is needed.
void interleave(Program& program, std::vector<OldThread> threads, Code& code);

}  // namespace warpfit::ptx
