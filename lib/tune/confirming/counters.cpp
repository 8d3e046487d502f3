#include "tune/confirming/counters.hpp"

#include "core/verdict_notes.hpp"

namespace warpfit {
namespace {

void note_failure(const SweepContext& context, const std::vector<SizeSweep>& at_sizes,
                  const std::string& cause) {
    const std::string note = "Hardware counters were not read: " + cause + ".";
    context.note(note);
    for (const SizeSweep& at_size : at_sizes) {
        if (at_size.verdict) {
            context.storage.add_note(context.device(), at_size.key,
                                     std::string(remark_prefix) + note);
        }
    }
}

void count_finalists(const SweepContext& context, DeviceRunner& runner, SizeSweep& at_size) {
    runner.prepare(at_size.problem);
    for (Trial finalist : at_size.trial_set.ranking()) {
        if (!finalist.finalist) {
            continue;
        }
        Trial counted = runner.attempt(
            finalist.config, [&](Trial& trial) { trial.metrics = runner.worker().count(); });
        if (counted.status != TrialStatus::ok) {
            throw Failure(counted.reason);
        }
        finalist.metrics.merge(counted.metrics);
        context.storage.record(context.device(), at_size.key, finalist);
        at_size.trial_set.put(std::move(finalist));
    }
}

}  // namespace

void read_counters(const SweepContext& context, std::vector<SizeSweep>& at_sizes,
                   const std::stop_token& stop) {
    if (!context.spec.alternatives.empty()) {
        return note_failure(context, at_sizes, "they describe one kernel, not a pipeline");
    }
    // The device may allow only one context, or lack the memory for the arrays of two.
    context.first_runner().drop_worker();
    SweepRequest request = context.request;
    request.timer = Timer::events;
    try {
        DeviceRunner runner(Worker(context.worker_command, stop), context.first_runner().device(),
                            context.spec, request, context.compilers, stop);
        for (SizeSweep& at_size : at_sizes) {
            if (at_size.verdict) {
                count_finalists(context, runner, at_size);
            }
        }
    } catch (const std::runtime_error& error) {
        note_failure(context, at_sizes, error.what());
    }
}

}  // namespace warpfit
