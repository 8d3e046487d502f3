#include "core/launchable.hpp"

#include <fmt/format.h>

#include <array>

namespace warpfit {
namespace {

/// A broken limit, as a message's pattern and its numbers, so that finding it allocates nothing.
struct Obstacle {
    const char* pattern;
    char axis;
    std::int64_t found;
    std::int64_t limit;
};

std::array<std::int64_t, 3> axes(const Dim3& dim) { return {dim.x, dim.y, dim.z}; }

std::optional<Obstacle> axis_obstacle(const DeviceLimits& limits, const KernelResources& kernel,
                                      const Launch& launch, int index) noexcept {
    const char axis = "xyz"[index];
    const auto of = [&](const Dim3& dim) { return axes(dim)[index]; };
    const std::int64_t block = of(launch.block);
    const std::int64_t grid = of(launch.grid);
    if (block < 1 || block > of(limits.max_block)) {
        return {{"block.{0} is {1} threads; the device allows 1 to {2}", axis, block,
                 of(limits.max_block)}};
    }
    if (grid < 1 || grid > of(limits.max_grid)) {
        return {{"grid.{0} is {1} blocks; the device allows 1 to {2}", axis, grid,
                 of(limits.max_grid)}};
    }
    if (limits.max_axis_threads != 0 && grid > limits.max_axis_threads / block) {
        return {{"grid.{0} is {1} blocks; of this block, the device allows {2}", axis, grid,
                 limits.max_axis_threads / block}};
    }
    if (const std::int64_t required = of(kernel.required_block); required && block != required) {
        return {{"block.{0} is {1} threads; the kernel requires {2}", axis, block, required}};
    }
    const std::int64_t required = of(kernel.required_cluster);
    const std::int64_t cluster = of(launch.cluster);
    if (required && launch.cluster != Dim3{} && cluster != required) {
        return {{"cluster.{0} is {1} blocks; the kernel requires {2}", axis, cluster, required}};
    }
    const std::int64_t used = required ? required : cluster;
    if (used < 1 || (used > 1 && grid % used != 0)) {
        return {{"grid.{0} is {1} blocks, which clusters of {2} do not divide", axis, grid, used}};
    }
    return std::nullopt;
}

std::optional<Obstacle> obstacle(const DeviceLimits& limits, int sm_count,
                                 const KernelResources& kernel, const Launch& launch,
                                 int blocks_per_sm) noexcept {
    const std::int64_t threads = launch.block.volume();
    if (threads > limits.max_threads_per_block) {
        return {{"{1} threads in a block; the device allows {2}", 0, threads,
                 limits.max_threads_per_block}};
    }
    if (kernel.max_threads != 0 && threads > kernel.max_threads) {
        return {{"{1} threads in a block; the kernel's launch bounds or registers allow {2}", 0,
                 threads, kernel.max_threads}};
    }
    const std::int64_t shared_left = limits.max_shared_bytes - kernel.static_shared;
    if (launch.shared_bytes < 0 || launch.shared_bytes > shared_left) {
        return {{"{1} bytes of dynamic shared memory; the device has {2} beside the static", 0,
                 launch.shared_bytes, shared_left}};
    }
    if (launch.cluster.volume() > limits.max_cluster_blocks) {
        return {{"{1} blocks in a cluster; the device allows {2}", 0, launch.cluster.volume(),
                 limits.max_cluster_blocks}};
    }
#pragma GCC unroll 3
    for (int index = 0; index < 3; ++index) {
        if (auto found = axis_obstacle(limits, kernel, launch, index)) {
            return found;
        }
    }
    if (launch.carveout_percent < -1 || launch.carveout_percent > 100) {
        return {{"a carve-out of {1} percent; use 0 to 100, or -1", 0, launch.carveout_percent, 0}};
    }
    if (launch.cooperative && !limits.cooperative) {
        return {{"the device has no cooperative launch", 0, 0, 0}};
    }
    const std::int64_t resident = std::int64_t{blocks_per_sm} * sm_count;
    if (launch.cooperative && launch.grid.volume() > resident) {
        return {{"a cooperative grid of {1} blocks; only {2} can be resident", 0,
                 launch.grid.volume(), resident}};
    }
    return std::nullopt;
}

}  // namespace

// Inlined, no Obstacle is ever built.
[[gnu::flatten]] bool is_launchable(const DeviceLimits& limits, int sm_count,
                                    const KernelResources& kernel, const Launch& launch,
                                    int blocks_per_sm) noexcept {
    return !obstacle(limits, sm_count, kernel, launch, blocks_per_sm);
}

std::optional<std::string> why_unlaunchable(const DeviceLimits& limits, int sm_count,
                                            const KernelResources& kernel, const Launch& launch,
                                            int blocks_per_sm) {
    const auto found = obstacle(limits, sm_count, kernel, launch, blocks_per_sm);
    if (!found) {
        return std::nullopt;
    }
    return fmt::format(fmt::runtime(found->pattern), found->axis, found->found, found->limit);
}

Launch with_least_grid(Launch launch, const KernelResources& kernel) noexcept {
    launch.grid = kernel.required_cluster.x != 0 ? kernel.required_cluster : launch.cluster;
    return launch;
}

}  // namespace warpfit
