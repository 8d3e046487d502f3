#include "core/resolve_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "core/launchable.hpp"

namespace warpfit {
namespace {

const Dim3& cluster_in_force(const KernelResources& kernel, const Launch& launch) noexcept {
    return kernel.required_cluster.x != 0 ? kernel.required_cluster : launch.cluster;
}

/// The blocks of a cluster run at the same time. Only a driver knows how multiprocessors are
/// grouped, so it may refuse a cluster that passes here.
bool cluster_fits(const LaunchSite& site, const Launch& launch, int blocks_per_sm) noexcept {
    const Dim3& cluster = cluster_in_force(site.kernel, launch);
    return cluster == Dim3{} ||
           cluster.volume() <= std::min<std::int64_t>(site.limits.max_cluster_blocks,
                                                      std::int64_t{blocks_per_sm} * site.sm_count);
}

std::string why_no_launch(const LaunchRules& rules, std::span<const Value> values) {
    if (const auto broken = rules.broken_constraint(values)) {
        return fmt::format("it breaks the constraint \"{}\"", *broken);
    }
    try {
        rules.launch(values);
    } catch (const InputError& error) {
        return error.what();
    }
    return "its launch cannot be evaluated";
}

}  // namespace

bool fits_site(const LaunchSite& site, const Launch& launch, int blocks_per_sm) noexcept {
    return blocks_per_sm > 0 &&
           is_launchable(site.limits, site.sm_count, site.kernel, launch, blocks_per_sm) &&
           cluster_fits(site, launch, blocks_per_sm);
}

std::string why_unlaunchable(const LaunchRules& rules, std::span<const Value> values,
                             const LaunchSite& site, const ResolvedLaunch& resolved) {
    if (!resolved.launch) {
        return why_no_launch(rules, values);
    }
    // Without room for a block, the grid rests on a guess and is not worth a complaint.
    const bool has_room = resolved.blocks_per_sm > 0;
    const Launch launch =
        has_room ? *resolved.launch : with_least_grid(*resolved.launch, site.kernel);
    if (auto broken = why_unlaunchable(site.limits, site.sm_count, site.kernel, launch,
                                       std::max(1, resolved.blocks_per_sm))) {
        return std::move(*broken);
    }
    if (has_room) {
        return no_room_for_cluster(site.kernel, launch);
    }
    const int registers = site.kernel.registers;
    return fmt::format(
        "{}not one block fits on a multiprocessor",
        registers > 0 ? fmt::format("at {} registers for each thread, ", registers) : "");
}

std::string no_room_for_cluster(const KernelResources& kernel, const Launch& launch) {
    return fmt::format("the device has no room for one cluster of {} blocks",
                       to_string(cluster_in_force(kernel, launch)));
}

}  // namespace warpfit
