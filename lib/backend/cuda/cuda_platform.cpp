#include "backend_cuda/cuda_abilities.hpp"
#include "backend_cuda/cuda_backend.hpp"
#include "backend_cuda/cupti_timer.hpp"
#include "backend_cuda/foreign_load.hpp"
#include "backend_gpu/gpu_device.hpp"

namespace warpfit {
namespace {

class CudaPlatform final : public Platform {
public:
    std::vector<DeviceInfo> devices() override { return describe_all(runtime()); }

    TimerChoice choose_timer(std::optional<Timer> wanted) override {
        timer_ = wanted == Timer::host ? make_no_timer() : make_event_timer(runtime());
        if (wanted && wanted != Timer::cupti) {
            return {*wanted};
        }
        try {
            timer_ = make_cupti_timer();
            return {Timer::cupti};
        } catch (const Failure& failure) {
            return {Timer::events, failure.what()};
        }
    }

    std::unique_ptr<Device> open(int ordinal) override {
        const std::string id = runtime().describe(ordinal).hardware_id;
        return open_gpu_device(
            runtime(), ordinal, std::move(timer_), watch_nvidia_load(id, false),
            [&](gpu::Stream stream) { return make_cuda_abilities(ordinal, id, stream); });
    }

private:
    static const gpu::Runtime& runtime() { return require_runtime(gpu::cuda_runtime()); }

    std::unique_ptr<LaunchTimer> timer_;
};

}  // namespace

std::unique_ptr<Platform> make_cuda_platform() { return std::make_unique<CudaPlatform>(); }

}  // namespace warpfit
