#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace warpfit {

struct Dim3 {
    std::int64_t x = 1;
    std::int64_t y = 1;
    std::int64_t z = 1;

    /// x * y * z, or the largest integer if that overflows.
    std::int64_t volume() const noexcept;
    auto operator<=>(const Dim3&) const = default;
};

/// `16x16`, without trailing axes of 1.
std::string to_string(const Dim3& dim);

/// All that is chosen when a kernel is launched.
struct Launch {
    Dim3 grid;  ///< In blocks, on every back end.
    Dim3 block;
    std::int64_t shared_bytes = 0;  ///< Dynamic shared memory for each block.
    Dim3 cluster;                   ///< In blocks; 1x1x1 is no cluster.
    int carveout_percent = -1;      ///< Preferred shared-memory carve-out; -1 leaves it open.
    bool cooperative = false;
    /// OpenCL's non-uniform work-groups: how many work-items the last one on each axis lacks.
    Dim3 trimmed{0, 0, 0};

    auto operator<=>(const Launch&) const = default;
};

/// OpenCL's global size.
Dim3 work_items(const Launch& launch);

/// What a compiled kernel uses and demands. Zero means none, or not known.
struct KernelResources {
    int registers = 0;               ///< For each thread; on AMD, VGPRs without AGPRs.
    std::int64_t static_shared = 0;  ///< Bytes for each block, without the driver's reserve.
    std::int64_t local_bytes = 0;    ///< Stack frame or scratch of each thread, spills included.
    std::int64_t spill_bytes = 0;    ///< Spill stores of each thread.
    int barriers = 0;
    int max_threads = 0;  ///< From launch bounds, or the largest block that the driver allows.
    Dim3 required_block{0, 0, 0};
    Dim3 required_cluster{0, 0, 0};
    // AMD only.
    int sgprs = 0;
    int agprs = 0;
    int wave_size = 0;
    bool cu_mode = false;  ///< RDNA: workgroups are placed on one CU, not on a WGP.

    bool operator==(const KernelResources&) const = default;
};

}  // namespace warpfit
