#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "wire.hpp"

namespace warpfit::inject {

/// The allocations that the program has been seen to make. Memory that it maps itself is not among
/// them, since two such mappings may be of the same memory.
class Allocations {
public:
    /// It replaces any that it overlaps, such as those of a context that was destroyed.
    void add(const wire::Allocation& allocation);
    void remove(std::uint64_t address);

    /// The allocation that holds an address, or one of no bytes at 0.
    wire::Allocation holding(std::uint64_t address);
    /// Grows whenever holding() may have come to give other answers.
    std::uint64_t changes() const { return changes_; }

private:
    std::mutex mutex_;
    std::map<std::uint64_t, std::uint64_t> bytes_at_;
    std::atomic<std::uint64_t> changes_ = 0;
};

}  // namespace warpfit::inject
