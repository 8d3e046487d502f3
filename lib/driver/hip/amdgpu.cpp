#include "driver/hip/amdgpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

namespace warpfit::gpu {
namespace {

namespace fs = std::filesystem;

/// Each GPU's folder by its hardware id: `0000:c1:00.0` is `pci-0000-c1-00`.
std::map<std::string, fs::path> gpus_in(const fs::path& folder) {
    std::map<std::string, fs::path> gpus;
    std::error_code absent;
    for (fs::directory_iterator each(folder, absent), end; each != end; each.increment(absent)) {
        std::string id = "pci-" + each->path().stem().string();
        std::ranges::replace(id, ':', '-');
        gpus.emplace(id, each->path());
    }
    return gpus;
}

}  // namespace

std::string amd_hardware_id(unsigned domain, unsigned bus, unsigned device) {
    return fmt::format("pci-{:04x}-{:02x}-{:02x}", domain, bus, device);
}

std::string amd_hardware_id(unsigned bus, unsigned device, const fs::path& folder) {
    const std::string ending = fmt::format("-{:02x}-{:02x}", bus, device);
    for (const auto& [id, path] : gpus_in(folder)) {
        if (id.ends_with(ending)) {
            return id;
        }
    }
    return amd_hardware_id(0, bus, device);
}

std::optional<unsigned> amd_busy_percent(const std::string& hardware_id, const fs::path& folder) {
    const std::map<std::string, fs::path> gpus = gpus_in(folder);
    const auto gpu = gpus.find(hardware_id);
    unsigned percent = 0;
    return gpu != gpus.end() && std::ifstream(gpu->second / "gpu_busy_percent") >> percent
               ? std::optional(percent)
               : std::nullopt;
}

}  // namespace warpfit::gpu
