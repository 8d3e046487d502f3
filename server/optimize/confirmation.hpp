#pragma once

#include <functional>
#include <optional>
#include <string>

#include "optimize/outcome.hpp"
#include "optimize/whole_run.hpp"

namespace warpfit {

/// Tries the kernels' winners in whole runs of the program. Each is given the ranges of launches at
/// which it is right and no slower, and is withdrawn unless its kernel then gains overall. Returns
/// the timing of the program with the winners that are left, if there are any.
///
/// One pair of runs is always timed, and further pairs while `spare_s` lasts. `announce` is told of
/// each step in a sentence.
std::optional<ProgramTiming> confirm_winners(
    std::vector<OptimizedKernel>& kernels, const WholeProgram& program, double spare_s,
    const std::function<void(const std::string&)>& announce, const std::stop_token& stop);

}  // namespace warpfit
