#include "tune/stale_failures.hpp"

namespace warpfit {
namespace {

bool toolchain_changed(const Trial& trial, const DeviceInfo& device) {
    // A config that was refused before compiling has no compiler's version.
    return trial.driver_version != device.driver_version ||
           (!trial.compiler_version.empty() && trial.compiler_version != device.compiler_version);
}

}  // namespace

std::vector<Config> remove_stale_failures(std::vector<Trial>& stored, const SweepRequest& request,
                                          const DeviceInfo& device) {
    const auto in_doubt = [&](const Trial& trial) {
        return request.retry_failed || toolchain_changed(trial, device) ||
               (trial.status == TrialStatus::timed_out && trial.timeout_s < request.timeout_s);
    };
    std::vector<Config> removed;
    for (Trial& trial : stored) {
        if (!trial.timed() && in_doubt(trial)) {
            removed.push_back(trial.config);
        } else if (trial.awkward == AwkwardCheck::failed && in_doubt(trial)) {
            trial.awkward = AwkwardCheck::not_run;
            trial.reason.clear();
        }
    }
    std::erase_if(stored, [&](const Trial& trial) { return !trial.timed() && in_doubt(trial); });
    return removed;
}

}  // namespace warpfit
