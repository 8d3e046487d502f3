#pragma once

#include <string>
#include <vector>

#include "spec/spec.hpp"
#include "worker/worker.hpp"

namespace warpfit {

/// What each back end finds, in the order of Backend. One whose driver crashes says so.
std::vector<DeviceList> survey_backends();

/// This machine's devices, GPUs first.
std::vector<DeviceInfo> list_devices();

/// The device with this id or class key; the first if `name` is empty. Throws InputError.
DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& name);

/// The devices on which to sweep a spec: the one with the id `name`, else all of the class with
/// that key, else all that are like the first GPU for which it has a source, else the CPU. Asks no
/// more back ends than it must, as each takes time to start. Throws InputError, or a Failure if the
/// machine has no device at all.
std::vector<DeviceInfo> devices_for(Worker& worker, const Spec& spec, const std::string& name);

/// Throws InputError unless the spec has a source for the back end of the device called `name`.
void require_source(const Spec& spec, Backend backend, const std::string& name);

Target target_of(const DeviceInfo& device);

/// What a device's binaries depend on besides the target and the compiler's version.
std::string toolchain_of(const DeviceInfo& device);

/// Whether a GPU is running kernels now. False where the driver cannot tell.
bool is_busy(const DeviceInfo& device);

}  // namespace warpfit
