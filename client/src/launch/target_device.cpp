#include "launch/target_device.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/error.hpp"
#include "driver/opencl/devices.hpp"

namespace warpfit::client {
namespace {

const gpu::LoadedRuntime& load(Backend backend) {
    return backend == Backend::cuda ? gpu::cuda_runtime() : gpu::hip_runtime();
}

TargetDevice target_of(const DeviceInfo& device, int ordinal = 0) {
    return {device.device_class, device.limits, ordinal};
}

TargetDevice by_id(const std::string& id) {
    const std::size_t colon = id.find(':');
    const Backend backend = parse_backend(std::string_view(id).substr(0, colon));
    int ordinal = 0;
    const char* end = id.data() + id.size();
    const bool numbered =
        colon == std::string::npos ||
        (colon + 1 < id.size() && std::from_chars(&id[colon + 1], end, ordinal).ptr == end);
    const bool opencl = backend == Backend::opencl;
    const auto count = opencl ? std::ssize(opencl::devices()) : runtime_of(backend).device_count();
    if (!numbered || ordinal < 0 || ordinal >= count) {
        throw InputError(fmt::format("device \"{}\": this process sees {} {} device(s), from {}:0",
                                     id, count, to_string(backend), to_string(backend)));
    }
    return target_of(opencl ? opencl::describe(opencl::devices().at(ordinal))
                            : runtime_of(backend).describe(ordinal),
                     ordinal);
}

TargetDevice current_or_first() {
    for (const Backend backend : {Backend::cuda, Backend::hip}) {
        if (const gpu::Runtime* runtime = load(backend).runtime;
            runtime != nullptr && runtime->device_count() > 0) {
            const int ordinal = runtime->current_device().value_or(0);
            return target_of(runtime->describe(ordinal), ordinal);
        }
    }
    try {
        return by_id("opencl:0");
    } catch (const std::runtime_error& error) {
        throw Failure(fmt::format("no device was found. CUDA: {}. HIP: {}. OpenCL: {}",
                                  load(Backend::cuda).problem, load(Backend::hip).problem,
                                  error.what()));
    }
}

}  // namespace

const gpu::Runtime& runtime_of(Backend backend) {
    const gpu::LoadedRuntime& loaded = load(backend);
    if (loaded.runtime == nullptr) {
        throw Failure(loaded.problem);
    }
    return *loaded.runtime;
}

TargetDevice find_device(const std::string& name, void* opencl_queue) {
    if (opencl_queue != nullptr) {
        auto* device = opencl::info<cl_device_id>(opencl::api().clGetCommandQueueInfo,
                                                  static_cast<cl_command_queue>(opencl_queue),
                                                  CL_QUEUE_DEVICE);
        return target_of(opencl::describe(device));
    }
    if (name.find('/') != std::string::npos) {
        return {.device_class = parse_device_key(name)};
    }
    return name.empty() ? current_or_first() : by_id(name);
}

}  // namespace warpfit::client
