#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "occupancy/what_if.hpp"

namespace warpfit {

/// Why no block of the launch fits, with the value that would; nothing if one does.
std::optional<std::string> why_no_block_fits(const Scenario& scenario);

struct Advice {
    /// `opt_in`, `carveout`, `resources`, `block_size`, `spills` or `grid`.
    std::string_view kind;
    std::string text;
    /// The scenario after taking the advice, where it changes the occupancy.
    std::optional<Scenario> changed;
};

/// For a scenario whose blocks fit.
std::optional<std::string> why_grid_cannot_launch(const Scenario& scenario, int sm_count);

/// The smallest changes that raise the occupancy, each checked against the model. With an SM count,
/// the launch's grid is judged too.
std::vector<Advice> advise(const Scenario& scenario, int sm_count = 0);

/// The two arguments of the `__launch_bounds__` that makes a compiler keep to the scenario.
struct LaunchBounds {
    std::int64_t threads = 0;
    int residents = 0;  ///< Blocks on an SM for CUDA; waves on a SIMD for HIP on AMD.
};

LaunchBounds launch_bounds_for(const Scenario& scenario);

/// `37.5%`. Only all is `100%`, and only nothing `0%`.
std::string format_percent(double fraction);

}  // namespace warpfit
