#include "driver/opencl/devices.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "driver/hip/amdgpu.hpp"

namespace warpfit::opencl {
namespace {

template <class Answer>
Answer ask(cl_device_id device, cl_device_info question) {
    return info<Answer>(api().clGetDeviceInfo, device, question);
}

bool has_type(cl_device_id device, cl_device_type type) {
    return (ask<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

/// Mesa's driver answers Khronos's question for the PCI address, and ROCm's only AMD's own.
std::string amd_gpu_id(cl_device_id device) {
    struct Topology {
        cl_uint kind;
        cl_uchar unused[17], bus, device, function;
    };
    constexpr cl_uint pci_express = 1;
    const auto pci = ask<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
    const auto topology = ask<Topology>(device, CL_DEVICE_TOPOLOGY_AMD);
    return pci.pci_bus == 0 && topology.kind == pci_express
               ? gpu::amd_hardware_id(topology.bus, topology.device)
               : gpu::amd_hardware_id(pci.pci_domain, pci.pci_bus, pci.pci_device);
}

/// Spelt as the CUDA and HIP back ends spell it, so that one lock covers a GPU on all of them.
std::string hardware_id(cl_device_id device, const std::string& name) {
    if (has_type(device, CL_DEVICE_TYPE_CPU)) {
        return "cpu";
    }
    constexpr cl_uint amd = 0x1002;
    if (ask<cl_uint>(device, CL_DEVICE_VENDOR_ID) == amd) {
        return amd_gpu_id(device);
    }
    using Uuid = std::array<unsigned char, CL_UUID_SIZE_KHR>;
    const auto uuid = ask<Uuid>(device, CL_DEVICE_UUID_KHR);
    return uuid == Uuid{} ? content_hash(name) : fmt::format("{:02x}", fmt::join(uuid, ""));
}

/// The first that is known.
int first_size(std::initializer_list<std::size_t> sizes) {
    return static_cast<int>(*std::ranges::find_if(sizes, [](auto size) { return size > 0; }));
}

std::size_t preferred_multiple(cl_device_id device) {
    return ask<std::size_t>(device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
}

int warp_size(cl_device_id device) {
    return first_size({ask<cl_uint>(device, CL_DEVICE_WARP_SIZE_NV),
                       ask<cl_uint>(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD),
                       preferred_multiple(device), 1});
}

/// A kernel's own may differ where a device has several; this is the device's largest.
int sub_group_size(cl_device_id device) {
    using Sizes = std::array<std::size_t, 16>;
    return first_size({std::ranges::max(ask<Sizes>(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL)),
                       static_cast<std::size_t>(warp_size(device))});
}

}  // namespace

std::vector<cl_device_id> devices() {
    // With no platform or no device, these calls fail and leave the count at 0.
    cl_uint count = 0;
    api().clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    api().clGetPlatformIDs(count, platforms.data(), nullptr);
    std::vector<cl_device_id> all;
    for (cl_platform_id platform : platforms) {
        count = 0;
        api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
        all.resize(all.size() + count);
        api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, all.data() + all.size() - count,
                             nullptr);
    }
    std::ranges::stable_partition(all, [](auto one) { return has_type(one, CL_DEVICE_TYPE_GPU); });
    return all;
}

Owned<cl_context> create_context(cl_device_id device) {
    try {
        return WARPFIT_CL_CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    } catch (const Failure& failure) {
        constexpr cl_uint nvidia = 0x10de;
        if (ask<cl_uint>(device, CL_DEVICE_VENDOR_ID) != nvidia) {
            throw;
        }
        throw Failure(fmt::format(
            "{}. OpenCL compiles only within a context, so a sweep needs several, and a GPU in the "
            "compute mode EXCLUSIVE_PROCESS allows one; `nvidia-smi --query --display=COMPUTE` "
            "shows the mode",
            failure.what()));
    }
}

DeviceInfo describe(cl_device_id device) {
    const std::string name(trim(ask<std::string>(device, CL_DEVICE_NAME)));
    const bool is_cpu = has_type(device, CL_DEVICE_TYPE_CPU);
    const bool is_gpu = has_type(device, CL_DEVICE_TYPE_GPU);
    const auto block = ask<std::array<std::int64_t, 3>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    // OpenCL states no limit on the number of groups, and drivers split a launch that has too many.
    constexpr std::int64_t max_groups = 2147483647;
    const auto driver = ask<std::string>(device, CL_DRIVER_VERSION);
    return {.device_class = {.backend = Backend::opencl,
                             .architecture = is_gpu   ? "gpu"
                                             : is_cpu ? "cpu"
                                                      : "accelerator",
                             .model = name,
                             .sm_count = ask<cl_int>(device, CL_DEVICE_MAX_COMPUTE_UNITS)},
            .limits = {.warp_size = warp_size(device),
                       .max_threads_per_block = static_cast<int>(
                           ask<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
                       .max_block = {block[0], block[1], block[2]},
                       .max_grid = {max_groups, max_groups, max_groups},
                       .max_shared_bytes = ask<cl_long>(device, CL_DEVICE_LOCAL_MEM_SIZE),
                       .memory_bytes = ask<cl_long>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                       .l2_bytes = ask<cl_long>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
                       .preferred_multiple = static_cast<int>(preferred_multiple(device)),
                       .sub_group_size = sub_group_size(device),
                       .non_uniform_groups =
                           ask<cl_bool>(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0 ||
                           ask<std::string>(device, CL_DEVICE_VERSION).starts_with("OpenCL 2.")},
            .is_gpu = !is_cpu,
            .hardware_id = hardware_id(device, name),
            .driver_version = driver,
            .compiler_version =
                ask<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0 ? "OpenCL " + driver : "",
            .watchdog = ask<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0};
}

}  // namespace warpfit::opencl
