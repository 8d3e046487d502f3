#include "hooks/driver_calls.hpp"

#include <algorithm>
#include <span>

namespace warpfit::inject {
namespace {

/// The runtime passes a CUkernel where the driver's signature says CUfunction.
CUkernel as_kernel(CUfunction handle) {
    const char* name = nullptr;
    auto* const kernel = reinterpret_cast<CUkernel>(handle);
    return try_call(driver().cuKernelGetName, &name, kernel) == CUDA_SUCCESS ? kernel : nullptr;
}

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

std::vector<std::string> parameters_of(const LaunchCall& launch) {
    auto* const kernel = as_kernel(launch.function);
    std::vector<std::string> parameters;
    for (std::size_t index = 0, offset = 0, bytes = 0;; ++index) {
        const CUresult found =
            kernel != nullptr
                ? try_call(driver().cuKernelGetParamInfo, kernel, index, &offset, &bytes)
                : try_call(driver().cuFuncGetParamInfo, launch.function, index, &offset, &bytes);
        if (found != CUDA_SUCCESS) {
            return parameters;
        }
        if (launch.parameters == nullptr) {
            throw std::runtime_error(
                "its arguments are passed as one packed buffer, which cannot be replayed");
        }
        parameters.emplace_back(static_cast<const char*>(launch.parameters[index]), bytes);
    }
}

CUfunction function_of(const LaunchCall& launch) {
    CUfunction function = launch.function;
    if (auto* const kernel = as_kernel(function)) {
        call(driver().cuKernelGetFunction, &function, kernel);
    }
    return function;
}

CUmodule module_of(const LaunchCall& launch) {
    CUmodule module = nullptr;
    call(driver().cuFuncGetModule, &module, function_of(launch));
    return module;
}

bool goes_into_graph(const LaunchCall& launch) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    try_call(driver().cuStreamIsCapturing, launch.config.hStream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

std::vector<CUpti_CallbackId> calls_that_change_memory() {
    constexpr std::string_view prefixes[] = {"cuLaunch",
                                             "cuGraphLaunch",
                                             "cuMemcpy",
                                             "cuMemset",
                                             "cuMemBatchDecompress",
                                             "cuStreamWriteValue",
                                             "cuStreamBatchMemOp",
                                             "cuMemFree",
                                             "cuMemUnmap"};
    // By name, and past our header's last id, since the loaded CUPTI may know newer calls.
    constexpr CUpti_CallbackId id_limit = 2 * CUPTI_DRIVER_TRACE_CBID_SIZE;
    auto* const name_of = WARPFIT_SYMBOL(cupti().library(), cuptiGetCallbackName);
    std::vector<CUpti_CallbackId> calls;
    for (CUpti_CallbackId id = 1; id < id_limit; ++id) {
        const char* name = nullptr;
        if (name_of(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS && name != nullptr &&
            std::ranges::any_of(prefixes, [&](std::string_view prefix) {
                return std::string_view(name).starts_with(prefix);
            })) {
            calls.push_back(id);
        }
    }
    return calls;
}

}  // namespace warpfit::inject
