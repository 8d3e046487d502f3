#pragma once

#include "backend/device.hpp"
#include "driver/runtime.hpp"

namespace warpfit {

/// For the device whose context is the calling thread's, and the stream on which it works.
Abilities make_cuda_abilities(int ordinal, const std::string& hardware_id, gpu::Stream stream);

}  // namespace warpfit
