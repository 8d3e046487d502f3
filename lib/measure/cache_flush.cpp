#include "measure/cache_flush.hpp"

#include <algorithm>
#include <string_view>

namespace warpfit {
namespace {

/// AMD's Infinity Cache lies behind the L2 cache, and neither HIP nor OpenCL reports it. These are
/// the largest of each family, in MiB.
constexpr std::pair<std::string_view, std::int64_t> infinity_caches[] = {
    {"gfx94", 256}, {"gfx95", 256}, {"gfx103", 128}, {"gfx11", 96}, {"gfx12", 64}};

}  // namespace

std::size_t flush_bytes(const DeviceInfo& info) {
    const DeviceClass& kind = info.device_class;
    const bool is_opencl = kind.backend == Backend::opencl;
    std::int64_t cache_bytes = info.limits.l2_bytes;
    for (const auto& [family, mebibytes] : infinity_caches) {
        // AMD's OpenCL names a device by its architecture.
        if ((is_opencl ? kind.model : kind.architecture).starts_with(family)) {
            cache_bytes = std::max(cache_bytes, mebibytes << 20);
        }
    }
    // OpenCL's drivers may report a smaller cache than the last.
    const std::int64_t least = is_opencl && info.is_gpu ? 128 << 20 : 1 << 20;
    return std::clamp<std::int64_t>(2 * cache_bytes, least, 1 << 29);
}

}  // namespace warpfit
