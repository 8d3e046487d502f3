#pragma once

#include <span>
#include <string_view>

#include "core/device.hpp"

namespace warpfit {

enum class Vendor { nvidia, amd };

/// Where AMD's matrix accumulators live.
enum class AgprFile {
    none,
    separate,  ///< In a second file as large as the VGPRs'.
    unified,   ///< After the VGPRs, in the same file.
};

/// What one multiprocessor (SM) offers. On GCN and CDNA an SM is a compute unit. On RDNA it is a
/// workgroup processor (WGP) of two compute units, which is also what HIP counts there.
struct Architecture {
    std::string_view name;
    Vendor vendor = Vendor::nvidia;
    int warp_size = 32;  ///< RDNA also runs kernels compiled for 64.
    int max_warps = 0;
    int max_blocks = 0;
    int max_block_z = 1024;
    int barriers = 0;  ///< Zero where they never limit.

    int registers = 0;      ///< For each lane of one of the SM's four schedulers.
    int register_step = 0;  ///< A thread's registers are allocated in multiples of this.
    int max_registers = 0;  ///< For one thread.
    int sgprs = 0;          ///< For each scheduler; zero where they never limit.
    AgprFile agprs = AgprFile::none;

    int shared_bytes = 0;
    int shared_step = 0;
    int shared_reserve = 0;  ///< What the driver takes from each block.
    int max_block_shared = 0;
    /// The sizes in KiB, ascending, that shared memory can take from the L1 cache.
    std::span<const int> carveouts_kib;

    int max_cluster_blocks = 1;       ///< More than 8 needs the non-portable opt-in.
    int clustered_blocks_per_sm = 0;  ///< Of a launch with clusters; 0 where no limit is known.
    bool has_wgp = false;
    /// GP100 has two schedulers, each with twice `registers`, yet launches only what four can hold.
    bool paired_registers = false;
};

/// Warp schedulers (AMD: SIMDs) in an SM. Each has its own registers and its own warp slots.
constexpr int schedulers_per_sm = 4;
constexpr int max_block_threads = 1024;
constexpr int max_block_barriers = 16;
constexpr int max_sgprs = 112;
/// The shared memory that a block has on NVIDIA without an opt-in.
constexpr int plain_shared_bytes = 48 * 1024;

std::span<const Architecture> architectures() noexcept;

/// The architecture that a compiler or driver calls `name`, in any letter case: `sm_90`, `sm_90a`,
/// `compute_90`, `9.0` or `gfx90a:xnack-`. Null if it is unknown.
const Architecture* find_architecture(std::string_view name);

/// The same, but throws an InputError that lists the known ones.
const Architecture& parse_architecture(std::string_view name);

/// The limits that all devices of the architecture share; memory and cache sizes are zero.
DeviceLimits device_limits(const Architecture& arch);

}  // namespace warpfit
