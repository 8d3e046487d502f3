#pragma once

#include <string>

#include "core/sweep.hpp"
#include "spec/spec.hpp"

namespace warpfit::cli {

/// The best launch at each size, its gains, and the code that uses it.
std::string sweep_text(const Spec& spec, const SweepResult& result);

/// What could launch, with its resources and occupancy.
std::string dry_run_text(const SweepResult& result);

}  // namespace warpfit::cli
