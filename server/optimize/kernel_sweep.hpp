#pragma once

#include <functional>
#include <stop_token>

#include "core/sweep.hpp"
#include "optimize/outcome.hpp"
#include "optimize/program_kernels.hpp"
#include "store/store.hpp"

namespace warpfit {

struct KernelSweep {
    const ProgramKernel& kernel;
    const ProgramRun& program;
    double tolerance = 0;
    double time_s = 0;
    std::function<void(const SweepProgress&)> on_progress;
};

/// Sweeps a kernel's rewrites at one launch, inside a further run of its program. It stores the
/// trials, and gives `outcome` the winner at that launch, or the reason why there is none.
void sweep_kernel(Store& store, const KernelSweep& request, OptimizedKernel& outcome,
                  const std::stop_token& stop);

}  // namespace warpfit
