#include "tune/confirming/counters.hpp"

namespace warpfit {

void read_counters(const SweepContext& context, SizeSweep& at_size, const std::stop_token& stop) {
    if (!context.spec.alternatives.empty()) {
        return context.note(
            "Hardware counters were not read: they describe one kernel, not a pipeline.");
    }
    SweepRequest request = context.request;
    request.timer = Timer::events;
    DeviceRunner runner(Worker(context.worker_command, stop), context.first_runner().device(),
                        context.spec, request, context.compilers, stop);
    runner.prepare(at_size.problem);
    for (Trial finalist : at_size.trial_set.ranking()) {
        if (!finalist.finalist) {
            continue;
        }
        Trial counted = runner.attempt(
            finalist.config, [&](Trial& trial) { trial.metrics = runner.worker().count(); });
        if (counted.status != TrialStatus::ok) {
            return context.note("Hardware counters were not read: " + counted.reason + ".");
        }
        finalist.metrics.merge(counted.metrics);
        at_size.trial_set.put(std::move(finalist));
    }
}

}  // namespace warpfit
