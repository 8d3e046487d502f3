#include "check/spec_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compile/compile_pool.hpp"
#include "measure/data_file.hpp"
#include "tune/preconditions.hpp"
#include "worker/devices.hpp"

namespace warpfit {
namespace {

Compiled compile_default_for(const Spec& spec, const DeviceInfo& device) {
    CompilePool compilers(spec, target_of(device), toolchain_of(device), {});
    return compilers.compile(spec.default_config).get().compiled;
}

}  // namespace

const DeviceInfo* first_device_for(const Spec& spec, const std::vector<DeviceInfo>& devices) {
    const auto found = std::ranges::find_if(devices, [&](const DeviceInfo& device) {
        return spec.sources.contains(device.device_class.backend);
    });
    return found == devices.end() ? nullptr : &*found;
}

void check_spec(const Spec& spec, const std::vector<DeviceInfo>& devices) {
    refuse_capture(spec);
    if (spec.datasets.empty()) {
        check_files(spec, spec.sizes);
    }
    const DeviceInfo* first = first_device_for(spec, devices);
    if (first == nullptr) {
        return;
    }
    const Backend backend = first->device_class.backend;
    Compiled compiled = compile_default_for(spec, *first);
    std::set tried{first->device_class.key()};
    for (const DeviceInfo& other : devices) {
        if (!compiled.variant && other.device_class.backend == backend &&
            tried.insert(other.device_class.key()).second) {
            if (Compiled instead = compile_default_for(spec, other); instead.variant) {
                compiled = std::move(instead);
            }
        }
    }
    check_default(spec, backend, compiled);
}

void refuse_capture(const Spec& spec) {
    if (spec.captured) {
        throw InputError(
            spec.files.origin +
            ": a capture holds your program's data, so it is neither "
            "registered nor sent anywhere; run `warpfit tune` on it, without --server");
    }
}

}  // namespace warpfit
