#pragma once

#include <cstdint>

#include "replay/owned.hpp"

namespace warpfit::inject {

/// Our own small kernels, in the program's current context and its legacy default stream.
class HelperKernels {
public:
    HelperKernels();

    /// Keeps the device busy for some microseconds. What is queued meanwhile then runs with no
    /// gaps, so the events around a launch do not count the host's time to make it.
    void queue_pause() const;
    bool equal(CUdeviceptr first, CUdeviceptr second, std::uint64_t bytes) const;

private:
    Owned<CUmodule> module_;
    Owned<CUdeviceptr> flag_;
    CUfunction pause_ = nullptr;
    CUfunction differs_ = nullptr;
};

}  // namespace warpfit::inject
