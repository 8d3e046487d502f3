#include "occupancy/what_if.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

namespace warpfit {
namespace {

/// Occupancy only falls as a resource grows, so each stair's end is found by bisection.
std::vector<CurvePoint> staircase(const Scenario& scenario,
                                  Scenario (Scenario::*with)(std::int64_t) const,
                                  std::int64_t first, std::int64_t last) {
    const auto at = [&](std::int64_t value) { return (scenario.*with)(value).occupancy(); };
    std::vector<CurvePoint> points;
    for (std::int64_t low = first; low <= last; ++low) {
        const int blocks = at(low).blocks_per_sm;
        for (std::int64_t high = last; low < high;) {
            const std::int64_t middle = std::midpoint(high, low);
            if (at(middle).blocks_per_sm == blocks) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        points.push_back({low, at(low)});
    }
    return points;
}

template <class Combine>
KernelResources combined(std::span<const KernelResources> parts, Combine combine) {
    KernelResources whole{.wave_size = parts.front().wave_size, .cu_mode = parts.front().cu_mode};
    // Far above any device's limits, and low enough that sums cannot overflow.
    const auto add = [&](std::int64_t sum, std::int64_t part) {
        return std::min<std::int64_t>(combine(sum, part), 1 << 30);
    };
    for (const KernelResources& part : parts) {
        whole.registers = add(whole.registers, part.registers);
        whole.agprs = add(whole.agprs, part.agprs);
        whole.static_shared = add(whole.static_shared, part.static_shared);
        whole.local_bytes = add(whole.local_bytes, part.local_bytes);
        whole.spill_bytes += part.spill_bytes;
        whole.sgprs = std::max(whole.sgprs, part.sgprs);
        whole.barriers = std::max(whole.barriers, part.barriers);
    }
    return whole;
}

}  // namespace

Scenario Scenario::with_threads(std::int64_t threads) const {
    Scenario changed = *this;
    changed.launch.block = {threads};
    return changed;
}

Scenario Scenario::with_registers(std::int64_t registers) const {
    Scenario changed = *this;
    changed.kernel.registers = static_cast<int>(registers);
    return changed;
}

Scenario Scenario::with_shared_bytes(std::int64_t bytes) const {
    Scenario changed = *this;
    changed.kernel.static_shared = bytes;
    changed.launch.shared_bytes = 0;
    return changed;
}

std::vector<CurvePoint> curve_by_threads(const Scenario& scenario) {
    const int lanes = warp_size(*scenario.arch, scenario.kernel);
    std::vector<CurvePoint> points;
    for (int threads = lanes; threads <= max_block_threads; threads += lanes) {
        points.push_back({threads, scenario.with_threads(threads).occupancy()});
    }
    return points;
}

std::vector<CurvePoint> curve_by_registers(const Scenario& scenario) {
    return staircase(scenario, &Scenario::with_registers, 1, scenario.arch->max_registers);
}

std::vector<CurvePoint> curve_by_shared_bytes(const Scenario& scenario) {
    return staircase(scenario, &Scenario::with_shared_bytes, 0, scenario.arch->max_block_shared);
}

std::vector<std::int64_t> best_block_sizes(const Scenario& scenario) {
    const KernelResources& kernel = scenario.kernel;
    auto candidates = curve_by_threads(scenario);
    // A kernel may demand a size that is no whole number of warps.
    const std::int64_t demanded =
        kernel.required_block.x != 0 ? kernel.required_block.volume() : kernel.max_threads;
    if (demanded % warp_size(*scenario.arch, kernel) != 0) {
        std::erase_if(candidates, [&](const CurvePoint& point) { return point.value > demanded; });
        candidates.push_back({demanded, scenario.with_threads(demanded).occupancy()});
    }
    int most_warps = 1;
    std::vector<std::int64_t> sizes;
    for (const auto& [threads, occupancy] : candidates) {
        if (occupancy.warps_per_sm > most_warps) {
            most_warps = occupancy.warps_per_sm;
            sizes.clear();
        }
        if (occupancy.warps_per_sm == most_warps) {
            sizes.push_back(threads);
        }
    }
    return sizes;
}

std::int64_t best_block_size_near(const Scenario& scenario, std::int64_t threads) {
    const auto sizes = best_block_sizes(scenario);
    const auto distance = [&](std::int64_t size) { return std::abs(size - threads); };
    return sizes.empty() ? threads : std::ranges::min(sizes, {}, distance);
}

Waves waves(const Scenario& scenario, int sm_count) {
    const std::int64_t grid_blocks = scenario.launch.grid.volume();
    const Dim3& required = scenario.kernel.required_cluster;
    const std::int64_t cluster =
        std::max<std::int64_t>((required.x != 0 ? required : scenario.launch.cluster).volume(), 1);
    const std::int64_t places = std::int64_t{scenario.occupancy().blocks_per_sm} * sm_count;
    const std::int64_t per_wave = std::max<std::int64_t>(places / cluster, 1) * cluster;
    return {.count = (grid_blocks - 1) / per_wave + 1,
            .blocks_per_wave = per_wave,
            .last_wave_blocks = (grid_blocks - 1) % per_wave + 1};
}

Fusion fuse(const Architecture& arch, std::span<const KernelResources> parts) {
    Fusion fusion{combined(parts, std::ranges::max), combined(parts, std::plus{})};
    // What exceeds a thread's registers goes to local memory.
    for (int* registers : {&fusion.adding.registers, &fusion.adding.agprs}) {
        const std::int64_t excess = std::max(0, *registers - arch.max_registers);
        fusion.adding.spill_bytes += 4 * excess;
        *registers = std::min(*registers, arch.max_registers);
    }
    return fusion;
}

}  // namespace warpfit
