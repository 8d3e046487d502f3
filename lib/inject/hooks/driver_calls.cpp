#include "hooks/driver_calls.hpp"

#include <span>

#include "hooks/call_names.hpp"

namespace warpfit::inject {
namespace {

LaunchCall extended_launch(const void* arguments) {
    const auto& given = *static_cast<const cuLaunchKernelEx_params*>(arguments);
    LaunchCall launch{*given.config, given.f, given.kernelParams};
    for (const CUlaunchAttribute& each : std::span(launch.config.attrs, launch.config.numAttrs)) {
        if (each.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
            const auto& [x, y, z] = each.value.clusterDim;
            launch.cluster = {x, y, z};
        }
        launch.cooperative |=
            each.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && each.value.cooperative != 0;
    }
    return launch;
}

/// cuLaunchKernel's arguments begin with those of cuLaunchCooperativeKernel.
LaunchCall plain_launch(const void* arguments, bool cooperative) {
    const auto& given = *static_cast<const cuLaunchCooperativeKernel_params*>(arguments);
    return {{given.gridDimX, given.gridDimY, given.gridDimZ, given.blockDimX, given.blockDimY,
             given.blockDimZ, given.sharedMemBytes, given.hStream},
            given.f,
            given.kernelParams,
            cooperative};
}

/// In the driver's `_ptsz` entry points, a null stream is the calling thread's own.
LaunchCall on_thread_stream(LaunchCall launch) {
    if (launch.config.hStream == nullptr) {
        launch.config.hStream = CU_STREAM_PER_THREAD;
    }
    return launch;
}

}  // namespace

std::optional<LaunchCall> launch_call(CUpti_CallbackId id, const void* arguments) {
    switch (id) {
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
            return plain_launch(arguments, false);
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz:
            return on_thread_stream(plain_launch(arguments, false));
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
            return plain_launch(arguments, true);
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz:
            return on_thread_stream(plain_launch(arguments, true));
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
            return extended_launch(arguments);
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
            return on_thread_stream(extended_launch(arguments));
        default:
            return std::nullopt;
    }
}

bool goes_into_graph(const LaunchCall& launch) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    try_call(driver().cuStreamIsCapturing, launch.config.hStream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

std::vector<CUpti_CallbackId> calls_that_change_memory() {
    // By name, and past our header's last id, since the loaded CUPTI may know newer calls.
    constexpr CUpti_CallbackId id_limit = 2 * CUPTI_DRIVER_TRACE_CBID_SIZE;
    auto* const name_of = WARPFIT_SYMBOL(cupti().library(), cuptiGetCallbackName);
    std::vector<CUpti_CallbackId> calls;
    for (CUpti_CallbackId id = 1; id < id_limit; ++id) {
        const char* name = nullptr;
        if (name_of(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS && name != nullptr &&
            changes_memory(name)) {
            calls.push_back(id);
        }
    }
    return calls;
}

}  // namespace warpfit::inject
