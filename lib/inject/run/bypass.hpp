#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace warpfit::inject {

/// Keys of launches that no variant can make. libwarpfit_run.so adds them, and libwarpfit_audit.so
/// then hands such a launch straight to the driver. A key that is stale, or that two launches
/// share, can only cost a gain.
class Bypass {
public:
    bool holds(std::uint64_t key) const { return keys_[place_of(key)].load(relaxed) == key; }
    void add(std::uint64_t key) { keys_[place_of(key)].store(key, relaxed); }
    void clear() {
        for (std::atomic<std::uint64_t>& key : keys_) {
            key.store(0, relaxed);
        }
    }

    /// A kernel's handle is the key for all its launches. This is the key for those of one shape:
    /// `numbers` are the grid, the block and the shared memory, in cuLaunchKernel's order.
    template <class... Numbers>
    static std::uint64_t key_of(std::uint64_t handle, Numbers... numbers) {
        ((handle = handle * multiplier + static_cast<std::uint32_t>(numbers)), ...);
        return handle;
    }

private:
    static constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
    static constexpr auto relaxed = std::memory_order_relaxed;
    static constexpr int place_bits = 10;

    static std::uint64_t place_of(std::uint64_t key) {
        return key * multiplier >> (64 - place_bits);
    }

    std::array<std::atomic<std::uint64_t>, 1 << place_bits> keys_{};
};

}  // namespace warpfit::inject
