#pragma once

#include <memory>

#include "backend_gpu/gpu_device.hpp"
#include "driver/cuda/cupti.hpp"

namespace warpfit {

/// CUPTI, from the toolkit that open_toolkit_library() finds. Throws Failure.
const cuda::Cupti& toolkit_cupti();

/// Times kernels by CUPTI's activity records. A process has at most one. Throws a Failure that says
/// why, if CUPTI is missing, denied, or taken by a profiler.
std::unique_ptr<LaunchTimer> make_cupti_timer();

}  // namespace warpfit
