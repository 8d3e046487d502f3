#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "run/place_hash.hpp"

namespace warpfit::inject {

/// Handles of kernels that have no variant. libwarpfit_run.so adds them, and libwarpfit_audit.so
/// then hands their launches to the driver in any thread and context, and with any arguments. One
/// that is stale can only cost a gain.
class Bypass {
public:
    bool holds(CUfunction handle) const {
        return handles_[place_of(handle)].load(relaxed) == handle;
    }
    void add(CUfunction handle) { handles_[place_of(handle)].store(handle, relaxed); }
    void clear() {
        for (std::atomic<CUfunction>& handle : handles_) {
            handle.store(nullptr, relaxed);
        }
    }

private:
    static constexpr auto relaxed = std::memory_order_relaxed;
    static constexpr int place_bits = 10;

    static std::uint32_t place_of(CUfunction handle) {
        return hashed_place<place_bits>(reinterpret_cast<std::uintptr_t>(handle));
    }

    std::array<std::atomic<CUfunction>, 1 << place_bits> handles_{};
};

}  // namespace warpfit::inject
