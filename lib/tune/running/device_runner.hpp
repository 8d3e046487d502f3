#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "compile/compile_pool.hpp"
#include "core/sweep.hpp"
#include "worker/worker.hpp"

namespace warpfit {

/// Nothing can be checked at this size: the default config fails, and the spec gives no output.
class NoReference : public InputError {
public:
    using InputError::InputError;
};

/// What was learnt from running the default config, whose output the others must match.
struct Reference {
    int suggested_block = 0;  ///< By the occupancy API; 0 if there is none.
    double time_us = 0;
    std::vector<std::string> unchanged;  ///< Outputs that it left as they were.
};

/// One device, with the worker that runs a spec's configs on it. Whenever the worker is lost, a new
/// one is given the same data. One thread uses it at a time.
///
/// A failure is blamed on a config only if the machine shows no trouble, the default config works,
/// and the config then fails again. Trouble that lasts ends in a MachineFault or another Failure.
class DeviceRunner {
public:
    /// `worker` may have listed devices, but done nothing else.
    DeviceRunner(Worker worker, DeviceInfo device, const Spec& spec, const SweepRequest& request,
                 CompilePool& compilers, std::stop_token stop);

    const DeviceInfo& device() const { return device_; }
    const Platform::TimerChoice& timer() const { return timer_; }

    /// Fills the arguments for a size and works out the expected output. Throws NoReference, or
    /// another InputError if the spec is wrong at every size.
    const Reference& prepare(const Problem& problem);

    /// Calls `run` if the config has compiled and can launch; it may call the two members below,
    /// and may be called again. Whatever the config does wrong ends up in the trial.
    Trial attempt(const Config& config, const std::function<void(Trial&)>& run);
    /// Runs the config once and checks its output. Returns the microseconds that it took.
    double verify(Trial& trial);
    /// Times `count` runs that should take about `each_us`.
    std::vector<double> sample(Trial& trial, int count, double each_us);

    /// The worker, for an attempt's further measurements.
    Worker& worker() { return *worker_; }

    /// An attempt that only verifies.
    Trial check(const Config& config);

    /// Ends the worker, which frees the device. The next attempt starts another.
    void drop_worker();

private:
    void start_worker();
    void make_ready();
    void run_default();
    Selection select(const Config& config, const Build& build);
    Verification run_and_compare(bool adopt);
    bool default_still_verifies();
    void check_machine();
    Trial run_until_sure(const Config& config, const Build& build,
                         const std::function<void(Trial&)>& run);
    bool keeps_failing(const Config& config, bool shared_worker);
    void blame(Trial& trial, const Failure& failure);

    WorkerCommand worker_command_;
    std::optional<Worker> worker_;
    DeviceInfo device_;
    const Spec& spec_;
    double timeout_s_;
    CompilePool& compilers_;
    std::stop_token stop_;
    Platform::TimerChoice timer_;

    bool trial_runner_open_ = false;
    Problem problem_;
    std::optional<Reference> reference_;  ///< Of the present worker and problem.
    bool default_verifies_ = false;       ///< It has given the right output for this problem.
    bool ran_others_ = false;  ///< This worker has run configs that may have spoilt its memory.
    std::map<Config, int> unexplained_failures_;  ///< For this problem.
    int blamed_in_a_row_ = 0;
};

}  // namespace warpfit
