#pragma once

#include <string>

#include "core/sweep.hpp"
#include "spec/spec.hpp"

namespace warpfit::cli {

/// The best launch at each size, its gains, and the code that uses it. `remarks` has a sentence,
/// which may be empty, for each of the first sizes.
std::string sweep_text(const Spec& spec, const SweepResult& result,
                       const std::vector<std::string>& remarks);

/// What could launch, with its resources and occupancy.
std::string dry_run_text(const SweepResult& result);

}  // namespace warpfit::cli
