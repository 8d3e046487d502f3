#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/launch_rules.hpp"

namespace warpfit {

/// A compiled kernel on a device.
struct LaunchSite {
    const DeviceLimits& limits;
    int sm_count;
    const KernelResources& kernel;
};

struct ResolvedLaunch {
    std::optional<Launch> launch;  ///< None if a constraint is broken or a formula has no value.
    int blocks_per_sm = 0;
    bool launchable = false;
};

/// Whether a block and a cluster fit on the device, and the launch keeps within all its limits.
bool fits_site(const LaunchSite& site, const Launch& launch, int blocks_per_sm) noexcept;

/// Works out a config's launch at one size, for sweeps, dry runs and plans alike. Allocates
/// nothing.
///
/// The last of `values` is `blocks_per_sm`, as from LaunchRules::bind(). The grid may depend on
/// `blocks_per_sm`, which depends on the rest of the launch. So the formulas are evaluated with
/// `guessed_blocks`, then `occupancy_of(launch)` gives the true number, and they are evaluated
/// again if that differs.
template <class OccupancyOf>
ResolvedLaunch resolve_launch(const LaunchFunction& function, std::span<Value> values,
                              int guessed_blocks, const LaunchSite& site,
                              const OccupancyOf& occupancy_of) {
    values.back() = guessed_blocks;
    ResolvedLaunch resolved{.launch = function.try_launch(values)};
    if (!resolved.launch) {
        return resolved;
    }
    resolved.blocks_per_sm = occupancy_of(*resolved.launch);
    if (resolved.blocks_per_sm > 0 && resolved.blocks_per_sm != guessed_blocks) {
        values.back() = resolved.blocks_per_sm;
        resolved.launch = function.try_launch(values);
    }
    if (resolved.launch) {
        if (!site.limits.non_uniform_groups) {
            resolved.launch->trimmed = {0, 0, 0};
        }
        resolved.launchable = fits_site(site, *resolved.launch, resolved.blocks_per_sm);
    }
    return resolved;
}

/// Why a launch is not launchable, as a sentence. `values` are as resolve_launch() left them.
std::string why_unlaunchable(const LaunchRules& rules, std::span<const Value> values,
                             const LaunchSite& site, const ResolvedLaunch& resolved);

/// The reason for a cluster whose blocks cannot all be resident at once.
std::string no_room_for_cluster(const KernelResources& kernel, const Launch& launch);

}  // namespace warpfit
