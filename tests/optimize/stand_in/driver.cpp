#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "stand_in.hpp"

namespace {

using stand_in::Function;
using stand_in::traced;

/// A function's handle is the address of its Function, a module's that of a bool that says whether
/// it is a cubin, and an event's that of its time.
struct Device {
    std::map<CUdeviceptr, std::vector<char>> memory;
    std::deque<bool> modules;
    std::deque<Function> functions;
    std::deque<double> events_us;
    double now_us = 0;
    bool has_faulted = false;
};

Device& device() {
    static auto* const only = new Device;
    return *only;
}

template <class Place, class Value>
CUresult give(Place* place, Value value) {
    *place = value;
    return CUDA_SUCCESS;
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

CUresult load_module(CUmodule* module, const void* image) {
    const cuModuleLoadData_params arguments{module, image};
    return traced(CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, &arguments, nullptr, [&] {
        bool& is_cubin = device().modules.emplace_back(*static_cast<const char*>(image) == 0x7f);
        return give(module, reinterpret_cast<CUmodule>(&is_cubin));
    });
}

CUresult get_function(CUfunction* function, CUmodule module, const char* name) {
    const cuModuleGetFunction_params arguments{function, module, name};
    return traced(CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction, &arguments, nullptr, [&] {
        device().functions.push_back({name, *reinterpret_cast<bool*>(module)});
        return give(function, reinterpret_cast<CUfunction>(&device().functions.back()));
    });
}

/// Every kernel of the program takes two pointers, a float and an int.
CUresult parameter_info(CUfunction, std::size_t index, std::size_t*, std::size_t* bytes) {
    return index < 4 ? give(bytes, index < 2 ? 8 : 4) : CUDA_ERROR_INVALID_VALUE;
}

CUresult launch(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                CUstream stream, void** parameters, void** extra) {
    const cuLaunchKernel_params arguments{handle,  grid_x,     grid_y,  grid_z,
                                          block_x, block_y,    block_z, shared_bytes,
                                          stream,  parameters, extra};
    const Function& function = *reinterpret_cast<Function*>(handle);
    return traced(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &arguments, function.symbol.c_str(), [&] {
        const double time_us = stand_in::run_kernel(function, arguments);
        device().has_faulted |= time_us < 0;
        device().now_us += time_us;
        stand_in::record_kernel(function, arguments, time_us);
        return CUDA_SUCCESS;
    });
}

double& time_of(CUevent event) { return *reinterpret_cast<double*>(event); }

template <class Pointer>
std::pair<const std::string, void*> entry(const char* name, Pointer function) {
    return {name, reinterpret_cast<void*>(+function)};
}

const std::map<std::string, void*> entries = {
    entry("cuInit", start),
    entry("cuGetErrorString",
          [](CUresult, const char** text) { return give(text, "a stand-in's error"); }),
    entry("cuDriverGetVersion", [](int* version) { return give(version, CUDA_VERSION); }),
    entry("cuDeviceGetCount", [](int* count) { return give(count, 1); }),
    entry("cuDeviceGet", [](CUdevice* handle, int) { return give(handle, 0); }),
    entry("cuDeviceGetName",
          [](char* name, int, CUdevice) { return copy(name, "Stand-in", sizeof "Stand-in"); }),
    entry("cuDeviceGetUuid", [](CUuuid* uuid, CUdevice) { return give(uuid, CUuuid{}); }),
    entry("cuDeviceTotalMem", [](std::size_t* bytes, CUdevice) { return give(bytes, 1 << 30); }),
    entry("cuDeviceGetAttribute", device_attribute),
    entry("cuCtxGetDevice", [](CUdevice* handle) { return give(handle, 0); }),
    entry("cuCtxSynchronize",
          [] { return device().has_faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }),
    entry("cuModuleLoadData", load_module),
    entry("cuModuleGetFunction", get_function),
    entry("cuFuncGetModule", [](CUmodule* module, CUfunction) { return give(module, nullptr); }),
    entry("cuFuncGetParamInfo", parameter_info),
    entry("cuFuncGetAttribute",
          [](int* value, CUfunction_attribute which, CUfunction) {
              return give(value, which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 16);
          }),
    entry("cuOccupancyMaxActiveBlocksPerMultiprocessor",
          [](int* blocks, CUfunction, int, std::size_t) { return give(blocks, 2); }),
    entry("cuLaunchKernel", launch),
    entry("cuMemAlloc", allocate),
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

CUresult cuGetProcAddress(const char* name, void** function, int, cuuint64_t,
                          CUdriverProcAddressQueryResult*) {
    const auto found = entries.find(name);
    return give(function,
                found != entries.end() ? found->second : reinterpret_cast<void*>(unsupported));
}
