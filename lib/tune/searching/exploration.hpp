#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "tune/size_sweep.hpp"

namespace warpfit {

struct ExploreOptions {
    /// Configs to try first, as far as the budget allows. The default is tried in any case.
    std::vector<Config> wanted;
    bool search = false;
    /// Stored trials count too, as Budget says. With none, the search stops once it finds nothing
    /// faster.
    std::optional<std::int64_t> budget;
    double deadline_s = std::numeric_limits<double>::infinity();  ///< On the context's clock.
    /// Whether to return once all configs have been chosen and only a few are still compiling.
    bool leaves_last_compiles = false;
};

/// Tries configs at one size, compiling on all cores while the devices measure, and records each
/// trial as it ends. Returns the configs that it left to compile. Throws NoReference, another
/// InputError, Stopped or Failure.
std::vector<Config> explore(const SweepContext& context, SizeSweep& at_size,
                            const ExploreOptions& options);

}  // namespace warpfit
