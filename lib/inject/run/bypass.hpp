#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace warpfit::inject {

/// Handles of kernels that have no variant. libwarpfit_run.so adds them, and libwarpfit_audit.so
/// then hands their launches straight to the driver. One that is stale can only cost a gain.
class Bypass {
public:
    bool holds(std::uint64_t handle) const {
        return handles_[place_of(handle)].load(relaxed) == handle;
    }
    void add(std::uint64_t handle) { handles_[place_of(handle)].store(handle, relaxed); }
    void clear() {
        for (std::atomic<std::uint64_t>& handle : handles_) {
            handle.store(0, relaxed);
        }
    }

private:
    static constexpr auto relaxed = std::memory_order_relaxed;
    static constexpr int place_bits = 10;

    static std::uint64_t place_of(std::uint64_t handle) {
        return handle * 0x9e3779b97f4a7c15 >> (64 - place_bits);
    }

    std::array<std::atomic<std::uint64_t>, 1 << place_bits> handles_{};
};

}  // namespace warpfit::inject
