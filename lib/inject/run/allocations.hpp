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
    /// A hash of all that holding() answers. It comes back when a program frees a buffer and is
    /// given the same one again, as programs that allocate inside their loops are.
    const std::atomic<std::uint64_t>& fingerprint() const { return fingerprint_; }
    /// Other threads cannot add or remove while the result lives.
    [[nodiscard]] auto freeze() { return std::scoped_lock(mutex_); }

private:
    using BytesAt = std::map<std::uint64_t, std::uint64_t>;

    void erase(BytesAt::iterator allocation);

    std::atomic<std::uint64_t> fingerprint_ = 0;
    std::recursive_mutex mutex_;
    BytesAt bytes_at_;
};

}  // namespace warpfit::inject
