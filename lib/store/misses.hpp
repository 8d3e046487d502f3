#pragma once

#include "store/store.hpp"

namespace warpfit {

/// A size that applications asked for, and for which there was no exact plan.
struct Miss {
    std::string kernel;
    std::string device_key;
    Size size;
    std::int64_t count = 0;

    bool operator==(const Miss&) const = default;
};

/// Adds to the counts of one kernel's misses, and keeps 1,000 of them. Any reader may report any
/// count, so counts alone do not decide: the 250 that have waited longest and the 250 reported last
/// are always kept.
void add_misses(Store& store, const std::vector<Miss>& misses);

/// Those at which the kernel's current version has no winner yet, the most asked for first. A
/// third of the `limit` places go to those that have waited longest.
std::vector<Miss> open_misses(Store& store, const std::string& kernel, std::int64_t limit);

/// The most asked for on a device class that has had no sweep of the current version.
std::optional<Miss> next_miss_to_sweep(Store& store, const std::string& device_key);
void mark_swept(Store& store, const Miss& miss);

}  // namespace warpfit
