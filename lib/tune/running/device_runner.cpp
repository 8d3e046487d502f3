#include "tune/running/device_runner.hpp"

#include <fmt/format.h>

#include "base/stopwatch.hpp"
#include "tune/preconditions.hpp"
#include "tune/running/trial_facts.hpp"
#include "worker/machine_faults.hpp"

namespace warpfit {
namespace {

/// A sweep in which this many configs crash or hang one after another is not worth its restarts.
constexpr int max_blamed_in_a_row = 100;
/// A config that fails only now and then, as with a race, is blamed at this many failures.
constexpr int max_unexplained_failures = 3;

/// The driver would not load or launch a kernel. Unlike a crash, this leaves the worker usable.
class DriverRefusal : public Failure {
public:
    using Failure::Failure;
};

/// The default config did not run to its end, in a way that may not happen again.
class DefaultFailed : public NoReference {
public:
    using NoReference::NoReference;
};

TrialStatus status_after(const Failure& failure) {
    if (dynamic_cast<const DriverRefusal*>(&failure) != nullptr) {
        return TrialStatus::unlaunchable;
    }
    const auto* lost = dynamic_cast<const WorkerLost*>(&failure);
    return lost != nullptr && lost->cause() == WorkerLost::Cause::timed_out ? TrialStatus::timed_out
                                                                            : TrialStatus::crashed;
}

void throw_if_refused(const Selection& selection) {
    if (selection.refused_by_driver) {
        throw DriverRefusal(selection.trial.reason);
    }
}

/// A kernel cannot take longer than the call that ran it. The slack allows for coarse timers.
void check_timer(double time_us, const Stopwatch& since_call) {
    const double call_us = since_call.seconds() * 1e6;
    if (!(time_us >= 0 && time_us <= 1.5 * call_us + 10e3)) {
        throw MachineFault(fmt::format(
            "the device's timer jumped: it gave {:.3g} s for a run within a call of {:.3g} s",
            time_us / 1e6, call_us / 1e6));
    }
}

}  // namespace

DeviceRunner::DeviceRunner(Worker worker, DeviceInfo device, const Spec& spec,
                           const SweepRequest& request, CompilePool& compilers,
                           std::stop_token stop)
    : worker_command_(worker.command()),
      worker_(std::move(worker)),
      device_(std::move(device)),
      spec_(spec),
      timeout_s_(request.timeout_s),
      compilers_(compilers),
      stop_(std::move(stop)),
      timer_(worker_->choose_device(device_,
                                    spec.alternatives.empty() ? request.timer : Timer::host)) {}

const Reference& DeviceRunner::prepare(const Problem& problem) {
    if (problem != problem_) {
        problem_ = problem;
        reference_.reset();
        default_verifies_ = false;
        unexplained_failures_.clear();
    }
    make_ready();
    return *reference_;
}

void DeviceRunner::start_worker() {
    if (!worker_) {
        worker_.emplace(worker_command_, stop_);
        if (const auto timer = worker_->choose_device(device_, timer_.timer);
            timer.timer != timer_.timer) {
            throw MachineFault("CUPTI stopped working in mid-sweep: " + timer.note);
        }
    }
    if (!trial_runner_open_) {
        worker_->open_device();
        const Compiled& checker = compilers_.checker().get().compiled;
        if (!checker.variant) {
            throw Failure("the kernel that checks outputs does not compile:\n" + checker.log);
        }
        worker_->open_trial_runner(spec_.files, *checker.variant);
        trial_runner_open_ = true;
    }
}

void DeviceRunner::drop_worker() {
    worker_.reset();
    reference_.reset();
    trial_runner_open_ = ran_others_ = false;
}

void DeviceRunner::make_ready() {
    Retries retries(stop_);
    for (bool default_failed = false; !reference_;) {
        try {
            start_worker();
            worker_->prepare(problem_);
            if (default_failed) {
                worker_->check_host();
            }
            run_default();
        } catch (const NoReference& failed) {
            drop_worker();
            if (default_verifies_) {
                retries.after(
                    Failure(fmt::format("{} has stopped working. {}", device_.id, failed.what())));
            } else if (dynamic_cast<const DefaultFailed*>(&failed) == nullptr ||
                       std::exchange(default_failed, true)) {
                throw;
            }
        } catch (const Failure& failure) {
            drop_worker();
            // The compile pool does its own retries, so an error of its making is final.
            compilers_.checker().get();
            compilers_.compile(spec_.default_config).get();
            retries.after(failure);
        }
    }
}

void DeviceRunner::run_default() {
    const CompilePool::Future build = compilers_.compile(spec_.default_config);
    check_default(spec_, device_.device_class.backend, build.get().compiled);
    const auto complaint = [&](std::string_view what, const std::string& why) {
        return fmt::format(
            "{}: at {}, the default config ({}) {}, so no output can be checked against it: {}",
            spec_.files.origin, describe_size(problem_.size), to_string(spec_.default_config), what,
            why);
    };
    try {
        const Selection selection = select(spec_.default_config, build.get());
        if (!selection.signature_fits) {
            throw InputError(spec_.files.origin + ": " + selection.trial.reason);
        }
        Reference reference{.suggested_block = selection.suggested_block};
        // Where the spec gives the expected output, the default may be as wrong as any config.
        const bool must_be_right = !selection.has_reference || spec_.captured;
        if (must_be_right || default_verifies_) {
            throw_if_refused(selection);
            if (selection.trial.status != TrialStatus::ok) {
                throw NoReference(complaint("cannot launch", selection.trial.reason));
            }
            const Verification first = run_and_compare(/*adopt=*/must_be_right);
            if (first.status != TrialStatus::ok) {
                throw NoReference(
                    complaint(spec_.captured ? "does not reproduce the captured output" : "fails",
                              first.reason));
            }
            const Verification second = run_and_compare(/*adopt=*/false);
            if (second.status != TrialStatus::ok) {
                throw NoReference(complaint("differs from run to run", second.reason));
            }
            reference.time_us = second.time_us;
            reference.unchanged = first.unchanged;
            default_verifies_ = true;
        }
        reference_ = reference;
    } catch (const Failure& failure) {
        if (const auto cause = machine_cause(failure)) {
            throw MachineFault(*cause);
        }
        const TrialStatus status = status_after(failure);
        throw DefaultFailed(complaint(status == TrialStatus::timed_out      ? "runs past --timeout"
                                      : status == TrialStatus::unlaunchable ? "cannot launch"
                                                                            : "crashes",
                                      failure.what()));
    }
}

Selection DeviceRunner::select(const Config& config, const Build& build) {
    const auto values = spec_.rules.bind(problem_.size, config, facts_of(device_));
    if (const auto broken = spec_.rules.broken_constraint(values)) {
        return {.trial = {.config = config,
                          .status = TrialStatus::unlaunchable,
                          .reason = "it breaks the constraint " + *broken}};
    }
    return worker_->select(config, build.compiled);
}

Verification DeviceRunner::run_and_compare(bool adopt) {
    const Stopwatch since_call;
    Verification verification = worker_->verify(adopt, timeout_s_);
    if (verification.status == TrialStatus::unlaunchable) {
        throw DriverRefusal(verification.reason);
    }
    check_timer(verification.time_us, since_call);
    return verification;
}

bool DeviceRunner::default_still_verifies() {
    if (!default_verifies_) {
        return false;
    }
    const CompilePool::Future build = compilers_.compile(spec_.default_config);
    return select(spec_.default_config, build.get()).trial.status == TrialStatus::ok &&
           run_and_compare(/*adopt=*/false).status == TrialStatus::ok;
}

void DeviceRunner::check_machine() {
    try {
        worker_->check_host();
        if (default_verifies_ && !default_still_verifies()) {
            throw Failure("the default config no longer gives its output");
        }
    } catch (const Failure& failure) {
        throw MachineFault(fmt::format("{} has stopped working: {}", device_.id, failure.what()));
    }
}

Trial DeviceRunner::attempt(const Config& config, const std::function<void(Trial&)>& run) {
    const CompilePool::Future future = compilers_.compile(config);
    const Build& build = future.get();
    Trial trial = build.compiled.variant ? run_until_sure(config, build, run)
                                         : Trial{.config = config,
                                                 .status = TrialStatus::compile_failed,
                                                 .reason = build.compiled.log};
    add_facts(trial, device_, build);
    return trial;
}

Trial DeviceRunner::run_until_sure(const Config& config, const Build& build,
                                   const std::function<void(Trial&)>& run) {
    Retries retries(stop_);
    for (bool failed_before = false;;) {
        make_ready();
        const bool shared_worker = std::exchange(ran_others_, true);
        Trial trial{.config = config};
        try {
            if (failed_before) {
                check_machine();
            }
            const Selection selection = select(config, build);
            trial = selection.trial;
            throw_if_refused(selection);
            if (trial.status == TrialStatus::ok) {
                run(trial);
            }
            blamed_in_a_row_ = 0;
            // A wrong output is not run again, since a config with a race would often pass then.
            if (trial.status != TrialStatus::wrong_output || default_still_verifies()) {
                return trial;
            }
            // A wild write may have spoilt the inputs or the expected output: an earlier config's,
            // unless this one had the worker to itself.
            drop_worker();
            if (!shared_worker) {
                return trial;
            }
        } catch (const Failure& failure) {
            const auto cause = machine_cause(failure);
            if (cause || status_after(failure) != TrialStatus::unlaunchable || !default_verifies_) {
                drop_worker();
            }
            if (cause) {
                retries.after(MachineFault(*cause));
            } else if (std::exchange(failed_before, true) || keeps_failing(config, shared_worker)) {
                blame(trial, failure);
                return trial;
            }
        }
    }
}

bool DeviceRunner::keeps_failing(const Config& config, bool shared_worker) {
    // On a CPU, one config's wild write can bring the process down during a later config.
    return (device_.is_gpu || !shared_worker) &&
           ++unexplained_failures_[config] >= max_unexplained_failures;
}

void DeviceRunner::blame(Trial& trial, const Failure& failure) {
    trial.status = status_after(failure);
    trial.reason = failure.what();
    trial.timing = {};
    trial.timeout_s = trial.status == TrialStatus::timed_out ? timeout_s_ : 0;
    if (trial.status != TrialStatus::unlaunchable && ++blamed_in_a_row_ > max_blamed_in_a_row) {
        throw Failure(fmt::format("{} configs in a row crashed or hung on {}", max_blamed_in_a_row,
                                  device_.id));
    }
}

double DeviceRunner::verify(Trial& trial) {
    const Verification verification = run_and_compare(/*adopt=*/false);
    trial.status = verification.status;
    trial.reason = verification.reason;
    default_verifies_ = default_verifies_ ||
                        (trial.status == TrialStatus::ok && trial.config == spec_.default_config);
    return verification.time_us;
}

std::vector<double> DeviceRunner::sample(Trial& trial, int count, double each_us) {
    const Stopwatch since_call;
    Samples samples = worker_->sample(count, timeout_s_ + 2e-6 * each_us * (count - 1));
    for (const double time_us : samples.times_us) {
        check_timer(time_us, since_call);
    }
    trial.contended = trial.contended || samples.contended;
    return std::move(samples.times_us);
}

Trial DeviceRunner::check(const Config& config) {
    return attempt(config, [this](Trial& trial) { verify(trial); });
}

}  // namespace warpfit
