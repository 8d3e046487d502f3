#pragma once

#include <array>
#include <optional>
#include <vector>

#include "hooks/host.hpp"

/// The program's calls to the driver, as CUPTI's callbacks report them.
namespace warpfit::inject {

/// A launch, through whichever of the driver's entry points.
struct LaunchCall {
    CUlaunchConfig config{};  ///< Its stream is never an implied per-thread one.
    CUfunction function = nullptr;
    void** parameters = nullptr;
    bool cooperative = false;
    std::array<unsigned, 3> cluster{1, 1, 1};
};

inline constexpr CUpti_CallbackId launch_calls[] = {
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz};

/// Nothing if the call is none of the `launch_calls`.
std::optional<LaunchCall> launch_call(CUpti_CallbackId id, const void* arguments);

/// Whether the launch is being recorded into a graph, and does not run now.
bool goes_into_graph(const LaunchCall& launch);

/// The calls of which changes_memory() is true.
std::vector<CUpti_CallbackId> calls_that_change_memory();

}  // namespace warpfit::inject
