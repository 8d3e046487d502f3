#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "tune/running/device_runner.hpp"
#include "tune/sweep_hooks.hpp"

namespace warpfit {

/// Checks and times the configs of one size for the first time. Several runners may share it.
class FirstTiming {
public:
    /// A `method` that is not empty times every config, in place of what measure() describes.
    FirstTiming(const Spec& spec, Size size, TimingMethod method)
        : spec_(spec), size_(std::move(size)), method_(std::move(method)) {}

    /// A config that loses clearly to `threshold_us` is pruned. One that has the same binary,
    /// launch and arguments as an earlier one would run the same, and gets a copy of its result.
    Trial measure(DeviceRunner& runner, const Config& config, const std::string& binary_hash,
                  std::optional<double> threshold_us);

private:
    /// A hash of the binary and the arguments, and the launch.
    using Identity = std::pair<std::string, Launch>;
    Identity identity(const DeviceInfo& device, const std::string& binary_hash,
                      const Trial& trial) const;

    struct Outcome {
        TrialStatus status;
        std::string reason;
        Timing timing;
        bool contended;
        double timeout_s;
    };

    const Spec& spec_;
    Size size_;
    TimingMethod method_;
    std::mutex mutex_;
    std::map<Identity, Outcome> outcomes_;
};

}  // namespace warpfit
