#pragma once

#include "core/device.hpp"

namespace warpfit {

/// How much timing is enough. A CPU's times scatter far more than a GPU's.
struct TimingPolicy {
    double wanted_error;        ///< Sampling stops at this half-width of the interval...
    double trial_us;            ///< ...or when the samples of one config add up to this.
    double clear_loss;          ///< A config this many times slower than the best is pruned...
    double worth_pruning_us;    ///< ...unless one run takes less than this.
    double finalist_within;     ///< How many times slower than the best a finalist may have been.
    double finals_s;            ///< After this long, the finals start no optional round.
    double tie_margin;          ///< A smaller gain is a tie, however sure it is.
    double replacement_margin;  ///< A smaller gain does not replace the served config.
    double probe_us;            ///< For the timed runs of one config at a size that is only probed.
};

inline const TimingPolicy& timing_policy_of(const DeviceInfo& device) {
    static constexpr TimingPolicy gpu = {0.005, 10e3, 1.3, 100, 1.1, 0.25, 0.003, 0.01, 1e3};
    static constexpr TimingPolicy cpu = {0.02, 40e3, 2.0, 2000, 1.4, 0.5, 0.02, 0.05, 10e3};
    return device.is_gpu ? gpu : cpu;
}

}  // namespace warpfit
