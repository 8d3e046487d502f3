#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/trial.hpp"

/// A baseline is a file that a team commits: what each kernel achieved, for later builds to match.
namespace warpfit {

struct BaselineTime {
    double time_us = 0;
    double noise = 0;  ///< The fraction by which the time may grow with no change to the kernel.
    Timer timer = Timer::events;
    CacheMode cache = CacheMode::warm;
};

struct ResourceUse {
    std::int64_t spill_bytes = 0;
    double occupancy = 0;  ///< From 0 to 1; 0 where the device has no such notion.
};

/// One kernel at one size on one device. A kernel without a spec has no size or config.
struct BaselineEntry {
    std::string kernel;
    std::string device;  ///< A class key, or an architecture for what was only compiled.
    Size size;
    Config config;
    std::optional<BaselineTime> time;
    std::optional<ResourceUse> resources;
};

using Baseline = std::vector<BaselineEntry>;

/// Throws InputError, naming the file and the field.
Baseline read_baseline(const std::filesystem::path& file);

/// Null if there is none.
const BaselineEntry* find_entry(const Baseline& baseline, const std::string& kernel,
                                const std::string& device, const Size& size);

/// Whether an entry that is saved ends those of its kernel and device at other sizes.
enum class OtherSizes { keep, drop };

/// Adds entries to a file, or creates it. Those of other kernels and devices stay, as does one
/// that differs from its successor only by noise, so that the file changes only when a kernel did.
/// Throws InputError, and leaves the file alone, if that is no baseline.
void save_baseline(const std::filesystem::path& file, const Baseline& entries, OtherSizes others);

}  // namespace warpfit
