#include "occupancy/occupancy.hpp"

#include <algorithm>
#include <tuple>

namespace warpfit {
namespace {

constexpr int unlimited = Occupancy::unlimited;

constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }

constexpr int round_up(int value, int step) {
    // Allocation granularities are nearly always powers of two, for which a mask replaces a
    // division; divisions are most of a calculation's time.
    const bool power_of_two = (step & (step - 1)) == 0;
    return power_of_two ? (value + step - 1) & -step : ceil_div(value, step) * step;
}

constexpr int least(int first, auto... others) {
    ((first = others < first ? others : first), ...);
    return first;
}

constexpr bool within(std::int64_t value, std::int64_t most) { return 0 <= value && value <= most; }

/// The threads of a block; zero if no device can run it.
int block_threads(const Architecture& arch, const Dim3& block) {
    const bool sane = within(block.x, max_block_threads) && within(block.y, max_block_threads) &&
                      within(block.z, arch.max_block_z);
    const std::int64_t threads = sane ? block.x * block.y * block.z : 0;
    return threads <= max_block_threads ? static_cast<int>(threads) : 0;
}

/// In CU mode a block stays on one half of a WGP, so each half is filled by itself.
int halves(const Architecture& arch, const KernelResources& kernel) {
    return arch.has_wgp && kernel.cu_mode ? 2 : 1;
}

/// The warps that one scheduler's vector registers can hold.
int warps_by_registers(const Architecture& arch, const KernelResources& kernel) {
    const int max_agprs = arch.agprs == AgprFile::none ? 0 : arch.max_registers;
    if (!within(kernel.registers, arch.max_registers) || !within(kernel.agprs, max_agprs)) {
        return 0;
    }
    const int used = arch.agprs == AgprFile::unified ? round_up(kernel.registers, 4) + kernel.agprs
                                                     : std::max(kernel.registers, kernel.agprs);
    // A wave of twice the width takes two of the file's registers for each of its own.
    const int width = warp_size(arch, kernel) == arch.warp_size ? 1 : 2;
    return used == 0 ? unlimited : arch.registers / round_up(used * width, arch.register_step);
}

int warps_by_sgprs(const Architecture& arch, const KernelResources& kernel) {
    if (arch.sgprs == 0 || kernel.sgprs == 0) {
        return unlimited;
    }
    return within(kernel.sgprs, max_sgprs) ? arch.sgprs / kernel.sgprs : 0;
}

/// The shared memory of an SM: the smallest carve-out that meets the preference and holds a block.
int shared_capacity(const Architecture& arch, int carveout_percent, int block_bytes) {
    if (within(carveout_percent, 100)) {
        const int wanted = std::max(block_bytes, arch.shared_bytes * carveout_percent / 100);
        for (const int kib : arch.carveouts_kib) {
            if (kib * 1024 >= wanted) {
                return kib * 1024;
            }
        }
    }
    return arch.shared_bytes;
}

bool shared_fits(const Architecture& arch, const KernelResources& kernel, const Launch& launch) {
    return within(kernel.static_shared, arch.max_block_shared) &&
           within(launch.shared_bytes, arch.max_block_shared - kernel.static_shared);
}

int blocks_by_shared(const Architecture& arch, const KernelResources& kernel, const Launch& launch,
                     std::int64_t max_dynamic_shared) {
    if (!shared_fits(arch, kernel, launch) || launch.shared_bytes > max_dynamic_shared) {
        return 0;
    }
    const auto used = static_cast<int>(kernel.static_shared + launch.shared_bytes);
    const int bytes = round_up(used + arch.shared_reserve, arch.shared_step);
    if (bytes == 0) {
        return unlimited;
    }
    const int parts = halves(arch, kernel);
    return shared_capacity(arch, launch.carveout_percent, bytes) / (bytes * parts) * parts;
}

int blocks_by_barriers(const Architecture& arch, const KernelResources& kernel, int block_warps) {
    if (arch.vendor == Vendor::amd) {
        // Every workgroup of several waves holds one barrier, whether it uses it or not.
        return block_warps > 1 ? arch.barriers : unlimited;
    }
    if (!within(kernel.barriers, max_block_barriers)) {
        return 0;
    }
    return arch.barriers == 0 || kernel.barriers == 0 ? unlimited : arch.barriers / kernel.barriers;
}

int blocks_by_clusters(const Architecture& arch, const KernelResources& kernel,
                       const Launch& launch) {
    const Dim3& cluster = kernel.required_cluster.x != 0 ? kernel.required_cluster : launch.cluster;
    if (cluster == Dim3{}) {
        return unlimited;
    }
    if (cluster.volume() > arch.max_cluster_blocks) {
        return 0;
    }
    return arch.clustered_blocks_per_sm > 0 ? arch.clustered_blocks_per_sm : unlimited;
}

int blocks_by_launch_bounds(const KernelResources& kernel, int threads) {
    const bool too_large = kernel.max_threads != 0 && threads > kernel.max_threads;
    const bool not_as_required =
        kernel.required_block.x != 0 && threads != kernel.required_block.volume();
    return too_large || not_as_required ? 0 : unlimited;
}

}  // namespace

std::string_view to_string(Limiter limiter) {
    constexpr std::array<std::string_view, limiter_count> names = {
        "warps",         "blocks",   "registers", "sgprs",
        "shared_memory", "barriers", "clusters",  "launch_bounds"};
    return names.at(static_cast<int>(limiter));
}

std::vector<Limiter> Occupancy::limiters() const {
    std::vector<Limiter> found;
    for (int index = 0; index < limiter_count; ++index) {
        if (const auto limiter = static_cast<Limiter>(index); limited_by(limiter)) {
            found.push_back(limiter);
        }
    }
    return found;
}

int warp_size(const Architecture& arch, const KernelResources& kernel) noexcept {
    return arch.has_wgp && kernel.wave_size == 64 ? 64 : arch.warp_size;
}

std::int64_t default_max_dynamic_shared(const Architecture& arch,
                                        const KernelResources& kernel) noexcept {
    const std::int64_t most =
        arch.vendor == Vendor::nvidia ? plain_shared_bytes : arch.max_block_shared;
    return most - std::clamp<std::int64_t>(kernel.static_shared, 0, most);
}

[[gnu::flatten]] Occupancy occupancy(const Architecture& arch, const KernelResources& kernel,
                                     const Launch& launch,
                                     std::int64_t max_dynamic_shared) noexcept {
    const int threads = block_threads(arch, launch.block);
    const int lanes = warp_size(arch, kernel);
    const int block_warps =
        std::max(1, lanes == 64 ? ceil_div(threads, 64) : ceil_div(threads, 32));
    const bool halved = halves(arch, kernel) == 2;
    const auto blocks = [&](int scheduler_warps) {
        if (scheduler_warps == unlimited) {
            return unlimited;
        }
        const int warps = scheduler_warps * schedulers_per_sm;
        return halved ? warps / 2 / block_warps * 2 : warps / block_warps;
    };
    Occupancy result{
        .max_warps_per_sm = arch.max_warps,
        .limits = {threads == 0 ? 0 : blocks(arch.max_warps / schedulers_per_sm), arch.max_blocks,
                   blocks(warps_by_registers(arch, kernel)), blocks(warps_by_sgprs(arch, kernel)),
                   blocks_by_shared(arch, kernel, launch, max_dynamic_shared),
                   blocks_by_barriers(arch, kernel, block_warps),
                   blocks_by_clusters(arch, kernel, launch),
                   blocks_by_launch_bounds(kernel, threads)}};
    if (int& limit = result.limits[static_cast<int>(Limiter::registers)];
        arch.paired_registers && limit != 0 && limit != unlimited) {
        const int warps = 2 * arch.registers / round_up(kernel.registers, arch.register_step);
        limit = 2 * warps / block_warps;
    }
    // The minimum is written out, since a loop over the limits would store and reload them, which
    // takes longer than computing them.
    result.blocks_per_sm = std::apply([](auto... each) { return least(each...); }, result.limits);
    result.warps_per_sm = result.blocks_per_sm * block_warps;
    return result;
}

int waves_per_simd(const Architecture& arch, const KernelResources& kernel,
                   const Launch& launch) noexcept {
    const int threads = block_threads(arch, launch.block);
    if (threads == 0 || !shared_fits(arch, kernel, launch)) {
        return 0;
    }
    const int parts = halves(arch, kernel);
    const int block_warps = ceil_div(threads, warp_size(arch, kernel));
    int groups = std::min(arch.max_warps / parts / block_warps,
                          blocks_by_barriers(arch, kernel, block_warps) / parts);
    if (const auto lds = static_cast<int>(kernel.static_shared + launch.shared_bytes)) {
        groups = std::min(groups, arch.shared_bytes / parts / lds);
    }
    return std::min({ceil_div(groups * block_warps, schedulers_per_sm / parts),
                     warps_by_registers(arch, kernel), warps_by_sgprs(arch, kernel)});
}

}  // namespace warpfit
