#include "occupancy/architecture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr int kib = 1024;

constexpr std::array always_64 = {64};
constexpr std::array always_96 = {96};
constexpr std::array up_to_64 = {32, 64};
constexpr std::array up_to_96 = {0, 8, 16, 32, 64, 96};
constexpr std::array up_to_100 = {0, 8, 16, 32, 64, 100};
constexpr std::array up_to_164 = {0, 8, 16, 32, 64, 100, 132, 164};
constexpr std::array up_to_228 = {0, 8, 16, 32, 64, 100, 132, 164, 196, 228};

constexpr Architecture nvidia(std::string_view name, int warps, int blocks, int barriers,
                              std::span<const int> carveouts, int shared_step, int reserve,
                              int cluster_blocks, int clustered_blocks_per_sm = 0) {
    return {.name = name,
            .max_warps = warps,
            .max_blocks = blocks,
            .max_block_z = 64,
            .barriers = barriers,
            .registers = 512,
            .register_step = 8,
            .max_registers = 255,
            .shared_bytes = carveouts.back() * kib,
            .shared_step = shared_step,
            .shared_reserve = reserve,
            .max_block_shared = carveouts.back() * kib - reserve,
            .carveouts_kib = carveouts,
            .max_cluster_blocks = cluster_blocks,
            .clustered_blocks_per_sm = clustered_blocks_per_sm};
}

/// Pascal's shared memory is apart from the L1 cache, and there is no opt-in.
constexpr Architecture pascal(std::string_view name, std::span<const int> shared_kib,
                              bool paired_registers) {
    Architecture arch = nvidia(name, 64, 32, 0, shared_kib, 256, 0, 1);
    arch.max_block_shared = plain_shared_bytes;
    arch.paired_registers = paired_registers;
    return arch;
}

constexpr Architecture cdna(std::string_view name, int waves, int registers, int register_step,
                            AgprFile agprs, int lds_kib, int lds_step) {
    return {.name = name,
            .vendor = Vendor::amd,
            .warp_size = 64,
            .max_warps = waves,
            .max_blocks = waves,
            .barriers = 16,
            .registers = registers,
            .register_step = register_step,
            .max_registers = 256,
            .sgprs = 800,
            .agprs = agprs,
            .shared_bytes = lds_kib * kib,
            .shared_step = lds_step,
            .max_block_shared = lds_kib * kib};
}

constexpr Architecture rdna(std::string_view name, int registers, int register_step,
                            int waves = 64) {
    return {.name = name,
            .vendor = Vendor::amd,
            .max_warps = waves,
            .max_blocks = waves,
            .barriers = 32,
            .registers = registers,
            .register_step = register_step,
            .max_registers = 256,
            .shared_bytes = 128 * kib,
            .shared_step = kib,
            .max_block_shared = 64 * kib,
            .has_wgp = true};
}

constexpr std::array table = {
    pascal("sm_60", always_64, true),
    pascal("sm_61", always_96, false),
    // name, warps, blocks, barriers, carve-outs, shared step, reserve, blocks in a cluster
    nvidia("sm_70", 64, 32, 0, up_to_96, 256, 0, 1),
    nvidia("sm_72", 64, 32, 0, up_to_96, 256, 0, 1),
    nvidia("sm_75", 32, 16, 0, up_to_64, 256, 0, 1),
    nvidia("sm_80", 64, 32, 0, up_to_164, 128, kib, 1),
    nvidia("sm_86", 48, 16, 0, up_to_100, 128, kib, 1),
    nvidia("sm_87", 48, 16, 0, up_to_164, 128, kib, 1),
    nvidia("sm_88", 48, 16, 0, up_to_100, 128, kib, 1),
    nvidia("sm_89", 48, 24, 0, up_to_100, 128, kib, 1),
    nvidia("sm_90", 64, 32, 64, up_to_228, 128, kib, 16, 8),  // The 8 was counted on an H200.
    nvidia("sm_100", 64, 32, 64, up_to_228, 128, kib, 16),
    nvidia("sm_101", 48, 24, 24, up_to_228, 128, kib, 8),  // CUDA 12's name for sm_110.
    nvidia("sm_103", 64, 32, 64, up_to_228, 128, kib, 16),
    nvidia("sm_110", 48, 24, 24, up_to_228, 128, kib, 8),
    nvidia("sm_120", 48, 24, 24, up_to_100, 128, kib, 8),
    nvidia("sm_121", 48, 24, 24, up_to_100, 128, kib, 8),
    // name, waves, VGPRs, their step, AGPRs, KiB of LDS, its step
    cdna("gfx900", 40, 256, 4, AgprFile::none, 64, 512),
    cdna("gfx906", 40, 256, 4, AgprFile::none, 64, 512),
    cdna("gfx908", 40, 256, 4, AgprFile::separate, 64, 512),
    cdna("gfx90a", 32, 512, 8, AgprFile::unified, 64, 512),
    cdna("gfx942", 32, 512, 8, AgprFile::unified, 64, 512),
    cdna("gfx950", 32, 512, 8, AgprFile::unified, 160, 1280),
    // name, VGPRs in wave32, their step, waves
    rdna("gfx1010", 1024, 8, 80),
    rdna("gfx1030", 1024, 16),
    rdna("gfx1031", 1024, 16),
    rdna("gfx1032", 1024, 16),
    rdna("gfx1100", 1536, 24),
    rdna("gfx1101", 1536, 24),
    rdna("gfx1102", 1024, 16),
    rdna("gfx1103", 1024, 16),
    rdna("gfx1150", 1024, 16),
    rdna("gfx1151", 1536, 24),
    rdna("gfx1152", 1024, 16),
    rdna("gfx1153", 1024, 16),
    rdna("gfx1200", 1536, 24),
    rdna("gfx1201", 1536, 24),
    // A generic target has the limits of the smallest processor that runs it.
    cdna("gfx9-generic", 40, 256, 4, AgprFile::none, 64, 512),
    cdna("gfx9-4-generic", 32, 512, 8, AgprFile::unified, 64, 512),
    rdna("gfx10-1-generic", 1024, 8, 80),
    rdna("gfx10-3-generic", 1024, 16),
    rdna("gfx11-generic", 1024, 16),
    rdna("gfx12-generic", 1536, 24),
};

std::string canonical_name(std::string_view spelling) {
    std::string name = lower_case(trim(spelling.substr(0, spelling.find(':'))));
    if (name.starts_with("gfx")) {
        return name;
    }
    for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
        if (name.starts_with(prefix)) {
            name.erase(0, prefix.size());
            break;
        }
    }
    // Architecture- and family-specific targets add instructions, not resources.
    if (name.ends_with('a') || name.ends_with('f')) {
        name.pop_back();
    }
    if (name.size() > 2 && name[name.size() - 2] == '.') {
        name.erase(name.size() - 2, 1);
    }
    return "sm_" + name;
}

}  // namespace

std::span<const Architecture> architectures() noexcept { return table; }

const Architecture* find_architecture(std::string_view name) {
    const auto* const found = std::ranges::find(table, canonical_name(name), &Architecture::name);
    return found == table.end() ? nullptr : found;
}

const Architecture& parse_architecture(std::string_view name) {
    if (const Architecture* found = find_architecture(name)) {
        return *found;
    }
    std::vector<std::string_view> known(table.size());
    std::ranges::transform(table, known.begin(), &Architecture::name);
    throw InputError(fmt::format("unknown architecture \"{}\"; the known ones are {}",
                                 name.substr(0, 100), fmt::join(known, ", ")));
}

DeviceLimits device_limits(const Architecture& arch) {
    return {.warp_size = arch.warp_size,
            .max_block = {max_block_threads, max_block_threads, arch.max_block_z},
            .max_axis_threads = arch.vendor == Vendor::amd ? hip_max_axis_threads : 0,
            .max_shared_bytes = arch.max_block_shared,
            .max_cluster_blocks = arch.max_cluster_blocks,
            .cooperative = true};
}

}  // namespace warpfit
