#include "occupancy/gpus.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

// clang-format off
constexpr auto gpu_table = std::to_array<Gpu>({
    {"P100", "sm_60", 56}, {"P40", "sm_61", 30}, {"GTX 1080 Ti", "sm_61", 28},
    {"V100", "sm_70", 80}, {"T4", "sm_75", 40}, {"RTX 2080 Ti", "sm_75", 68},
    {"A100", "sm_80", 108}, {"A30", "sm_80", 56},
    {"A10", "sm_86", 72}, {"A40", "sm_86", 84},
    {"RTX A4000", "sm_86", 48}, {"RTX A5000", "sm_86", 64}, {"RTX A6000", "sm_86", 84},
    {"RTX 3060", "sm_86", 28}, {"RTX 3070", "sm_86", 46},
    {"RTX 3080", "sm_86", 68}, {"RTX 3090", "sm_86", 82},
    {"L4", "sm_89", 58}, {"L40", "sm_89", 142}, {"L40S", "sm_89", 142},
    {"RTX 6000 Ada", "sm_89", 142}, {"RTX 4060", "sm_89", 24}, {"RTX 4070", "sm_89", 46},
    {"RTX 4080", "sm_89", 76}, {"RTX 4090", "sm_89", 128},
    {"H100", "sm_90", 132}, {"H100 PCIe", "sm_90", 114},
    {"H200", "sm_90", 132}, {"GH200", "sm_90", 132}, {"B200", "sm_100", 148},
    {"RTX 5070", "sm_120", 48}, {"RTX 5080", "sm_120", 84}, {"RTX 5090", "sm_120", 170},
    {"RTX PRO 6000", "sm_120", 188}, {"GB10", "sm_121", 48},
    // Each die of an MI250 is a device of its own.
    {"MI50", "gfx906", 60}, {"MI100", "gfx908", 120},
    {"MI210", "gfx90a", 104}, {"MI250", "gfx90a", 104}, {"MI250X", "gfx90a", 110},
    {"MI300A", "gfx942", 228}, {"MI300X", "gfx942", 304}, {"MI325X", "gfx942", 304},
    {"MI350X", "gfx950", 256}, {"MI355X", "gfx950", 256},
    // RDNA's SM count is its workgroup processors (WGPs): half the compute units that AMD
    // advertises.
    {"RX 6800 XT", "gfx1030", 36}, {"RX 6900 XT", "gfx1030", 40},
    {"W6800", "gfx1030", 30}, {"W6600", "gfx1032", 14},
    {"RX 7900 XT", "gfx1100", 42}, {"RX 7900 XTX", "gfx1100", 48},
    {"W7800", "gfx1100", 35}, {"W7900", "gfx1100", 48},
    {"RX 7800 XT", "gfx1101", 30}, {"RX 7600", "gfx1102", 16},
    {"Radeon 780M", "gfx1103", 6}, {"Radeon 890M", "gfx1150", 8}, {"Radeon 8060S", "gfx1151", 20},
    {"RX 9060 XT", "gfx1200", 16}, {"RX 9070 XT", "gfx1201", 32},
});
// clang-format on

/// The letters and digits that tell one product from another.
std::string model_key(std::string_view name) {
    std::string spaced = lower_case(name);
    std::ranges::replace_if(
        spaced, [](unsigned char letter) { return !std::isalnum(letter); }, ' ');
    std::string key;
    for (const std::string_view word : split(spaced, ' ')) {
        if (!word.ends_with("gb") && !word.starts_with("hbm") && !word.starts_with("sxm")) {
            key += word;
        }
    }
    for (const std::string_view brand :
         {"nvidia", "geforce", "tesla", "amd", "instinct", "radeonpro", "radeon", "rtx", "rx"}) {
        if (key.starts_with(brand)) {
            key.erase(0, brand.size());
        }
    }
    return key;
}

}  // namespace

std::span<const Gpu> gpus() noexcept { return gpu_table; }

const Gpu& parse_gpu(std::string_view name) {
    const std::string key = model_key(name);
    // A PCIe card is listed apart only where its SM count differs.
    for (const std::string_view suffix : {"", "pcie"}) {
        for (const Gpu& gpu : gpu_table) {
            if (model_key(gpu.name).append(suffix) == key) {
                return gpu;
            }
        }
    }
    std::vector<std::string_view> known(gpu_table.size());
    std::ranges::transform(gpu_table, known.begin(), &Gpu::name);
    throw InputError(
        fmt::format("unknown GPU \"{}\"; give its architecture and SM count, or one of {}",
                    name.substr(0, 100), fmt::join(known, ", ")));
}

}  // namespace warpfit
