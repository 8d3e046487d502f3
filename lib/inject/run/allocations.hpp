#pragma once

#include <array>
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

    /// One thread's way to look addresses up, with no lock while it asks for the same few.
    class Finder {
    public:
        explicit Finder(Allocations& all) : all_(all) {}
        /// The start of the allocation that holds an address, or 0.
        std::uint64_t operator()(std::uint64_t address);

    private:
        Allocations& all_;
        std::uint64_t removals_ = 0;
        std::array<wire::Allocation, 16> recent_{};
        std::size_t found_ = 0;
    };

private:
    wire::Allocation holding(std::uint64_t address);

    std::mutex mutex_;
    std::map<std::uint64_t, std::uint64_t> bytes_at_;
    std::atomic<std::uint64_t> removals_ = 0;
};

}  // namespace warpfit::inject
