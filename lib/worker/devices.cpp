#include "worker/devices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "base/text.hpp"
#include "worker/machine_faults.hpp"

namespace warpfit {
namespace {

DeviceList survey_once(Backend backend) {
    Worker worker;
    DeviceList found = worker.devices(backend);
    for (DeviceInfo& device : found.devices) {
        try {
            device.compiler_version = worker.compiler_version(target_of(device));
        } catch (const Failure& failure) {
            if (killed_from_outside(failure)) {
                throw;
            }
        }
    }
    return found;
}

/// Trouble of the machine says nothing about the devices, so another worker is asked.
DeviceList survey(Backend backend) {
    try {
        return despite_machine_faults({}, [&] { return survey_once(backend); });
    } catch (const Failure& failure) {
        return {.problem = failure.what()};
    }
}

void put_gpus_first(std::vector<DeviceInfo>& devices) {
    std::ranges::stable_partition(devices, &DeviceInfo::is_gpu);
}

/// Ids and keys both start with the back end.
Backend backend_named_by(const std::string& name) {
    try {
        return parse_backend(name.substr(0, name.find_first_of(":/")));
    } catch (const InputError&) {
        throw InputError(fmt::format(
            "there is no device \"{}\": an id is like cuda:0, hip:0 or opencl:0, as `warpfit "
            "devices` lists them",
            name));
    }
}

}  // namespace

std::vector<DeviceList> survey_backends() {
    auto cuda = std::async(std::launch::async, survey, Backend::cuda);
    auto hip = std::async(std::launch::async, survey, Backend::hip);
    auto opencl = std::async(std::launch::async, survey, Backend::opencl);
    return {cuda.get(), hip.get(), opencl.get()};
}

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> devices;
    for (const DeviceList& list : survey_backends()) {
        devices.insert(devices.end(), list.devices.begin(), list.devices.end());
    }
    put_gpus_first(devices);
    return devices;
}

DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& name) {
    const std::string wanted = lower_case(name);
    std::string ids;
    for (const DeviceInfo& device : devices) {
        if (name.empty() || device.id == wanted || device.device_class.key() == wanted) {
            return device;
        }
        ids += (ids.empty() ? "" : ", ") + device.id;
    }
    throw InputError(name.empty() ? "this machine has no device; `warpfit doctor` says why"
                                  : fmt::format("there is no device \"{}\"; there is {}", name,
                                                ids.empty() ? "none" : ids));
}

std::vector<DeviceInfo> devices_for(Worker& worker, const Spec& spec, const std::string& name) {
    if (!name.empty()) {
        require_source(spec, backend_named_by(name), name);
    }
    std::vector<DeviceInfo> devices;
    std::string problems;
    for (const auto& [backend, source] : spec.sources) {
        if (name.empty() ? std::ranges::none_of(devices, &DeviceInfo::is_gpu)
                         : backend == backend_named_by(name)) {
            const DeviceList found = worker.devices(backend);
            devices.insert(devices.end(), found.devices.begin(), found.devices.end());
            problems += fmt::format("\n  {}: {}", to_string(backend), found.problem);
        }
    }
    if (devices.empty() && name.empty()) {
        throw Failure(fmt::format("{}: this machine has no device for any of the sources:{}",
                                  spec.files.origin, problems));
    }
    if (devices.empty()) {
        throw InputError(fmt::format("there is no device \"{}\":{}", name, problems));
    }
    put_gpus_first(devices);
    const DeviceInfo first = choose_device(devices, name);
    std::erase_if(devices, [&](const DeviceInfo& other) {
        return other.id != first.id &&
               (first.id == lower_case(name) || other.device_class != first.device_class);
    });
    return devices;
}

Target target_of(const DeviceInfo& device) {
    const DeviceClass& kind = device.device_class;
    return {kind.backend, kind.architecture, kind.backend == Backend::opencl ? device.id : ""};
}

void require_source(const Spec& spec, Backend backend, const std::string& name) {
    if (!spec.sources.contains(backend)) {
        throw InputError(fmt::format("{}: sources: there is none for {}, which the device {} needs",
                                     spec.files.origin, to_string(backend), name));
    }
}

std::string toolchain_of(const DeviceInfo& device) {
    const bool per_driver = device.device_class.backend == Backend::opencl;
    return per_driver ? device.device_class.key() + device.driver_version : "";
}

bool is_busy(const DeviceInfo& device) { return device.is_gpu && Worker().is_busy(device); }

}  // namespace warpfit
