#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/analysis/program.hpp"

namespace warpfit::ptx {

/// Finds a module's functions and variables by name. The module must outlive it.
struct ModuleIndex {
    explicit ModuleIndex(const Module& module);

    std::vector<const Directive*> header;
    std::unordered_map<std::string_view, const Function*> functions;
    std::unordered_map<std::string_view, const Variable*> variables;
};

/// Throws Refusal at anything in the kernel or its callees that the analyses do not know.
///
/// Callees are inlined. That lets each analysis and rewrite deal with one body, and it keeps
/// variants clear of a fault in ptxas 13.0 and 13.1: a callee may overwrite a uniform register,
/// which a whole warp shares, while threads on the other side of a branch still need its value.
Program extract_program(const ModuleIndex& index, const Function& kernel, Effort& effort);

}  // namespace warpfit::ptx
