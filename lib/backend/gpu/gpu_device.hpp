#pragma once

#include <memory>
#include <vector>

#include "backend/device.hpp"
#include "driver/runtime.hpp"

namespace warpfit {

/// Times the launches on one stream.
class LaunchTimer {
public:
    virtual ~LaunchTimer() = default;
    virtual void before_launch(gpu::Stream stream) = 0;
    virtual void after_launch(gpu::Stream stream) = 0;
    /// The microseconds of each launch since the last call. The stream has finished.
    virtual std::vector<double> collect() = 0;
};

/// A pair of events around each launch, which adds some microseconds to its time.
std::unique_ptr<LaunchTimer> make_event_timer(const gpu::Runtime& runtime);

/// Leaves launches alone, for whoever times them by the host's clock.
std::unique_ptr<LaunchTimer> make_no_timer();

using MakeAbilities = std::function<Abilities(gpu::Stream)>;

/// A CUDA or HIP device, on the calling thread.
std::unique_ptr<Device> open_gpu_device(const gpu::Runtime& runtime, int ordinal,
                                        std::unique_ptr<LaunchTimer> timer,
                                        std::function<bool()> contended,
                                        const MakeAbilities& make_abilities = {});

/// Throws a Failure that says why, if there is no runtime.
const gpu::Runtime& require_runtime(const gpu::LoadedRuntime& loaded);

std::vector<DeviceInfo> describe_all(const gpu::Runtime& runtime);

}  // namespace warpfit
