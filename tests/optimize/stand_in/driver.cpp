#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "stand_in.hpp"

namespace {

using namespace stand_in;

/// An event's handle is the address of its time.
struct Device {
    std::map<CUdeviceptr, std::vector<char>> memory;
    std::deque<double> events_us;
    /// The ids of the two contexts, whose handles are their places here. A reset renews the first.
    std::array<std::uint64_t, 2> contexts{1, 2};
    double now_us = 0;
    bool has_faulted = false;
};

Device& device() {
    static auto* const only = new Device;
    return *only;
}

thread_local std::size_t context_place = 0;

CUresult set_context(CUcontext context) {
    return give(&context_place, reinterpret_cast<std::size_t>(context));
}

CUresult start(unsigned) {
    static std::once_flag started;
    std::call_once(started, [] {
        if (const char* path = std::getenv("CUDA_INJECTION64_PATH")) {
            reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_NOW), "InitializeInjection"))();
        }
    });
    return CUDA_SUCCESS;
}

CUresult device_attribute(int* value, CUdevice_attribute which, CUdevice) {
    const std::map<CUdevice_attribute, int> known = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
        {CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 0},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX}};
    return give(value, known.contains(which) ? known.at(which) : 1024);
}

CUresult address_range(CUdeviceptr* base, std::size_t* bytes, CUdeviceptr address) {
    for (const auto& [start, contents] : device().memory) {
        if (address - start < contents.size()) {
            *bytes = contents.size();
            return give(base, start);
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult pointer_attributes(unsigned, CUpointer_attribute*, void** answers, CUdeviceptr address) {
    CUdeviceptr base = 0;
    std::size_t bytes = 0;
    const bool is_ours = address_range(&base, &bytes, address) == CUDA_SUCCESS;
    return give(static_cast<unsigned*>(answers[0]), is_ours ? CU_MEMORYTYPE_DEVICE : 0);
}

CUresult allocate(CUdeviceptr* address, std::size_t bytes) {
    std::vector<char> contents(bytes);
    *address = reinterpret_cast<CUdeviceptr>(contents.data());
    device().memory[*address] = std::move(contents);
    return CUDA_SUCCESS;
}

/// STAND_IN_FULL leaves no memory free.
CUresult memory_info(std::size_t* free, std::size_t* total) {
    *total = std::size_t{1} << 36;
    return give(free, std::getenv("STAND_IN_FULL") != nullptr ? 0 : *total);
}

template <class To, class From>
CUresult copy(To to, From from, std::size_t bytes) {
    std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), bytes);
    return CUDA_SUCCESS;
}

CUresult fill(CUdeviceptr address, unsigned char value, std::size_t bytes, CUstream) {
    std::memset(reinterpret_cast<void*>(address), value, bytes);
    return CUDA_SUCCESS;
}

const Function& function_of(CUfunction handle) {
    const auto& function = *reinterpret_cast<Function*>(handle);
    return function.in_context != nullptr ? *function.in_context : function;
}

CUresult launch(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                CUstream stream, void** parameters, void** extra) {
    const cuLaunchKernel_params arguments{handle,  grid_x,     grid_y,  grid_z,
                                          block_x, block_y,    block_z, shared_bytes,
                                          stream,  parameters, extra};
    const Function& function = function_of(handle);
    if (function.module->is_cubin && function.module->context != current_context()) {
        if (std::ranges::count(device().contexts, function.module->context) == 0) {
            std::abort();  // A real driver would read freed memory.
        }
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (static_cast<int>(shared_bytes) > function.max_dynamic_shared ||
        (function.module->is_cubin && has_quirk("unlaunchable"))) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return traced(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &arguments, function.symbol.c_str(), [&] {
        if (!capture(arguments)) {
            execute(arguments);
        }
        return CUDA_SUCCESS;
    });
}

CUresult launch_extended(const CUlaunchConfig* config, CUfunction handle, void** parameters,
                         void** extra) {
    return launch(handle, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
                  config->blockDimY, config->blockDimZ, config->sharedMemBytes, config->hStream,
                  parameters, extra);
}

CUresult device_name(char* name, int, CUdevice) {
    const std::string text = has_quirk("another_gpu") ? "Another" : "Stand-in";
    return copy(name, text.c_str(), text.size() + 1);
}

std::atomic<int> context_queries = 0;

CUresult context_id(CUcontext, unsigned long long* id) {
    ++context_queries;
    return give(id, current_context());
}

double& time_of(CUevent event) { return *reinterpret_cast<double*>(event); }

const Entries device_entries = {
    entry("cuInit", start),
    entry("cuGetErrorString",
          [](CUresult, const char** text) { return give(text, "a stand-in's error"); }),
    entry("cuDriverGetVersion", [](int* version) { return give(version, CUDA_VERSION); }),
    entry("cuDeviceGetCount", [](int* count) { return give(count, 1); }),
    entry("cuDeviceGet", [](CUdevice* handle, int) { return give(handle, 0); }),
    entry("cuDeviceGetName", device_name),
    entry("cuDeviceGetUuid", [](CUuuid* uuid, CUdevice) { return give(uuid, CUuuid{}); }),
    entry("cuDeviceTotalMem", [](std::size_t* bytes, CUdevice) { return give(bytes, 1 << 30); }),
    entry("cuDeviceGetAttribute", device_attribute),
    entry("cuCtxGetDevice", [](CUdevice* handle) { return give(handle, 0); }),
    entry("cuCtxSynchronize",
          [] { return device().has_faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }),
    entry("cuCtxGetId", context_id),
    entry("privateCountContextQueries",
          [](int* count) { return give(count, context_queries.load()); }),
    entry("cuCtxSetCurrent", set_context),
    entry("privateSetCurrent", set_context),
    entry("cuDevicePrimaryCtxReset",
          [](CUdevice) { return give(device().contexts.data(), device().contexts[0] + 2); }),
    entry("cuOccupancyMaxActiveBlocksPerMultiprocessor",
          [](int* blocks, CUfunction, int, std::size_t) { return give(blocks, 2); }),
    entry("cuLaunchKernel", launch),
    entry("cuLaunchKernelEx", launch_extended),
    entry("cuMemAlloc", allocate),
    entry("cuMemFree",
          [](CUdeviceptr address) {
              device().memory.erase(address);
              return CUDA_SUCCESS;
          }),
    entry("cuMemGetInfo", memory_info),
    entry("cuMemGetAddressRange", address_range),
    entry("cuPointerGetAttributes", pointer_attributes),
    entry("cuMemcpyDtoH", copy<void*, CUdeviceptr>),
    entry("cuMemcpyHtoDAsync", [](CUdeviceptr to, const void* from, std::size_t bytes,
                                  CUstream) { return copy(to, from, bytes); }),
    entry("cuMemcpyDtoDAsync", [](CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
                                  CUstream) { return copy(to, from, bytes); }),
    entry("cuMemsetD8Async", fill),
    entry("cuEventCreate",
          [](CUevent* event, unsigned) {
              return give(event, reinterpret_cast<CUevent>(&device().events_us.emplace_back()));
          }),
    entry("cuEventRecord",
          [](CUevent event, CUstream) { return give(&time_of(event), device().now_us); }),
    entry("cuEventElapsedTime", [](float* milliseconds, CUevent start, CUevent end) {
        return give(milliseconds, static_cast<float>((time_of(end) - time_of(start)) / 1000));
    })};

CUresult unsupported() { return CUDA_ERROR_NOT_SUPPORTED; }

}  // namespace

std::uint64_t stand_in::current_context() { return device().contexts.at(context_place); }

void stand_in::execute(const cuLaunchKernel_params& launch) {
    const Function& function = function_of(launch.f);
    const double time_us = run_kernel(function, launch);
    device().has_faulted |= time_us < 0;
    device().now_us += time_us;
    record_kernel(function, launch, time_us);
}

extern "C" CUresult cuLaunchKernel_ptsz(CUfunction handle, unsigned grid_x, unsigned grid_y,
                                        unsigned grid_z, unsigned block_x, unsigned block_y,
                                        unsigned block_z, unsigned shared_bytes, CUstream stream,
                                        void** parameters, void** extra) {
    return launch(handle, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
                  parameters, extra);
}

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t,
                          CUdriverProcAddressQueryResult*) {
    if (version > 12020 && has_quirk("driver_535")) {
        return CUDA_ERROR_NOT_FOUND;
    }
    for (const Entries& entries : {device_entries, module_entries(), graph_entries()}) {
        if (entries.contains(name)) {
            return give(function, entries.at(name));
        }
    }
    return give(function, reinterpret_cast<void*>(unsupported));
}
