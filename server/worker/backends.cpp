#include "worker_process/backends.hpp"

#include "backend_hip/hip_backend.hpp"
#include "backend_opencl/opencl_backend.hpp"
#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "driver/hip/amdgpu.hpp"
#include "driver/runtime.hpp"

#ifdef WARPFIT_HAS_CUDA_BACKEND
#include "backend_cuda/cuda_backend.hpp"
#include "backend_cuda/energy_meter.hpp"
#include "backend_cuda/foreign_load.hpp"
#include "backend_cuda/toolkit.hpp"
#endif

namespace warpfit {
namespace {

#ifndef WARPFIT_HAS_CUDA_BACKEND
constexpr const char* no_cuda = "warpfit was built without the CUDA toolkit";
std::unique_ptr<Platform> make_cuda_platform() { throw Failure(no_cuda); }
std::unique_ptr<Compiler> make_nvrtc_compiler(const std::string&) { throw Failure(no_cuda); }
std::unique_ptr<Compiler> make_nvcc_compiler(const std::string&) { throw Failure(no_cuda); }
std::function<bool()> watch_nvidia_load(const std::string&, bool) {
    return [] { return false; };
}
std::unique_ptr<EnergyMeter> make_nvidia_energy_meter(const std::string&) { return {}; }
std::optional<unsigned> nvidia_busy_percent(const std::string&) { return {}; }
SharedLibrary open_toolkit_library(const std::string&) { throw Failure(no_cuda); }
#endif

/// A desktop keeps an idle GPU busy for a few percent of the time.
constexpr unsigned idle_percent = 10;

class HipOnNvidia final : public Platform {
public:
    std::vector<DeviceInfo> devices() override {
        std::vector<DeviceInfo> all = cuda_->devices();
        for (DeviceInfo& device : all) {
            device.id = "hip:" + std::to_string(ordinal_of(device.id));
            device.device_class.backend = Backend::hip;
        }
        return all;
    }
    TimerChoice choose_timer(std::optional<Timer> wanted) override {
        return cuda_->choose_timer(wanted);
    }
    std::unique_ptr<Device> open(int ordinal) override { return cuda_->open(ordinal); }

private:
    std::unique_ptr<Platform> cuda_ = make_cuda_platform();
};

}  // namespace

std::unique_ptr<Platform> make_platform(Backend backend) {
    if (backend == Backend::opencl) {
        // OpenCL compiles only within a context, so each compiling worker has one.
        return make_opencl_platform(
            {[](const std::string& hardware_id) { return watch_nvidia_load(hardware_id, true); },
             make_nvidia_energy_meter});
    }
    if (backend == Backend::cuda) {
        return make_cuda_platform();
    }
    if (gpu::hip_runtime().runtime == nullptr && gpu::cuda_runtime().runtime != nullptr) {
        return std::make_unique<HipOnNvidia>();
    }
    return make_hip_platform();
}

std::unique_ptr<Compiler> make_compiler(const Target& target) {
    if (target.backend == Backend::opencl) {
        return make_opencl_compiler(ordinal_of(target.device_id));
    }
    const bool for_amd = target.architecture.starts_with("gfx");
    if (target.compiler == CompilerKind::offline) {
        return for_amd ? make_hipcc_compiler() : make_nvcc_compiler(target.architecture);
    }
    return for_amd ? make_hiprtc_compiler() : make_nvrtc_compiler(target.architecture);
}

int ordinal_of(const std::string& device_id) {
    return std::stoi(device_id.substr(device_id.find(':') + 1));
}

bool is_busy(const std::string& hardware_id) {
    const auto amd = gpu::amd_busy_percent(hardware_id);
    return (amd ? amd : nvidia_busy_percent(hardware_id)).value_or(0) > idle_percent;
}

std::function<bool()> watch_load(const std::string& hardware_id) {
    return watch_nvidia_load(hardware_id, false);
}

std::string find_toolkit_library(const std::string& name) {
    return open_toolkit_library(name).path();
}

}  // namespace warpfit
