#include "tune/device_runner.hpp"

#include <fmt/format.h>

#include "tune/spec_check.hpp"
#include "tune/trial_facts.hpp"

namespace warpfit {
namespace {

/// With no config working in between. Each restart costs half a second.
constexpr int max_faults_in_a_row = 100;
constexpr int max_kills_in_a_row = 20;

TrialStatus status_after(const Failure& failure) {
    const auto* lost = dynamic_cast<const WorkerLost*>(&failure);
    return lost != nullptr && lost->cause() == WorkerLost::Cause::timed_out ? TrialStatus::timed_out
                                                                            : TrialStatus::crashed;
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
    }
    make_ready();
    return *reference_;
}

void DeviceRunner::start_worker() {
    if (!worker_) {
        worker_.emplace(worker_command_, stop_);
        if (const auto timer = worker_->choose_device(device_, timer_.timer);
            timer.timer != timer_.timer) {
            throw Failure("CUPTI stopped working in mid-sweep: " + timer.note);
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

void DeviceRunner::lose_worker(bool by_its_own_fault) {
    worker_.reset();
    reference_.reset();
    trial_runner_open_ = ran_others_ = false;
    if (by_its_own_fault ? ++faults_in_a_row_ > max_faults_in_a_row
                         : ++kills_in_a_row_ > max_kills_in_a_row) {
        throw Failure(by_its_own_fault
                          ? fmt::format("{} configs in a row crashed or hung on {}",
                                        max_faults_in_a_row, device_.id)
                          : fmt::format("the worker was killed {} times in a row; is memory short?",
                                        max_kills_in_a_row));
    }
}

void DeviceRunner::make_ready() {
    while (!reference_) {
        try {
            start_worker();
            worker_->prepare(problem_);
            run_default();
        } catch (const Failure& failure) {
            if (!killed_from_outside(failure)) {
                worker_.reset();
                trial_runner_open_ = false;
                throw;
            }
            lose_worker(false);
        }
    }
}

void DeviceRunner::run_default() {
    const Config& config = spec_.default_config;
    const CompilePool::Future build = compilers_.compile(config);
    check_default(spec_, device_.device_class.backend, build.get().compiled);
    const Selection selection = select(config, build.get());
    if (!selection.signature_fits) {
        throw InputError(spec_.files.origin + ": " + selection.trial.reason);
    }
    Reference reference{.suggested_block = selection.suggested_block};
    default_verifies_ = !selection.has_reference || spec_.captured;
    if (!default_verifies_) {
        reference_ = reference;
        return;
    }

    const auto refuse = [&](std::string_view what, const std::string& why) {
        throw NoReference(fmt::format(
            "{}: at {}, the default config ({}) {}, so no output can be checked against it: {}",
            spec_.files.origin, to_string(problem_.size), to_string(config), what, why));
    };
    if (selection.trial.status != TrialStatus::ok) {
        refuse("cannot launch", selection.trial.reason);
    }
    try {
        const Verification first = worker_->verify(/*adopt=*/true, timeout_s_);
        if (first.status != TrialStatus::ok) {
            refuse(spec_.captured ? "does not reproduce the captured output" : "fails",
                   first.reason);
        }
        const Verification second = worker_->verify(/*adopt=*/false, timeout_s_);
        if (second.status != TrialStatus::ok) {
            refuse("differs from run to run", second.reason);
        }
        reference.time_us = second.time_us;
        reference.unchanged = first.unchanged;
    } catch (const Failure& failure) {
        if (killed_from_outside(failure)) {
            throw;
        }
        lose_worker(true);
        refuse(status_after(failure) == TrialStatus::timed_out ? "runs past --timeout" : "crashes",
               failure.what());
    }
    reference_ = reference;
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

bool DeviceRunner::default_still_verifies() {
    select(spec_.default_config, compilers_.compile(spec_.default_config).get());
    return worker_->verify(/*adopt=*/false, timeout_s_).status == TrialStatus::ok;
}

void DeviceRunner::attempt_once(const Build& build, const std::function<void(Trial&)>& run,
                                Trial& trial) {
    trial = select(trial.config, build).trial;
    if (trial.status == TrialStatus::ok) {
        run(trial);
    }
    faults_in_a_row_ = kills_in_a_row_ = 0;
    if (trial.status == TrialStatus::wrong_output && default_verifies_ &&
        !default_still_verifies()) {
        lose_worker(true);
    }
}

Trial DeviceRunner::attempt(const Config& config, const std::function<void(Trial&)>& run) {
    const CompilePool::Future future = compilers_.compile(config);
    const Build& build = future.get();
    Trial trial{
        .config = config, .status = TrialStatus::compile_failed, .reason = build.compiled.log};
    for (bool again = build.compiled.variant.has_value(); again;) {
        make_ready();
        const bool suspect_others = std::exchange(ran_others_, true);
        try {
            attempt_once(build, run, trial);
            // A wild write has spoilt the inputs or the expected output, maybe an earlier config's.
            again = !worker_ && suspect_others;
        } catch (const Failure& failure) {
            trial.status = status_after(failure);
            trial.reason = failure.what();
            trial.timing = {};
            trial.timeout_s = trial.status == TrialStatus::timed_out ? timeout_s_ : 0;
            // On a CPU, a wild write can bring the process down during a later config.
            again = killed_from_outside(failure) ||
                    (suspect_others && !device_.is_gpu && trial.status == TrialStatus::crashed);
            lose_worker(!killed_from_outside(failure));
        }
    }
    add_facts(trial, device_, build);
    return trial;
}

double DeviceRunner::verify(Trial& trial) {
    const Verification verification = worker_->verify(/*adopt=*/false, timeout_s_);
    trial.status = verification.status;
    trial.reason = verification.reason;
    return verification.time_us;
}

std::vector<double> DeviceRunner::sample(Trial& trial, int count, double each_us) {
    Samples samples = worker_->sample(count, timeout_s_ + 2e-6 * each_us * (count - 1));
    trial.contended = trial.contended || samples.contended;
    return std::move(samples.times_us);
}

Trial DeviceRunner::check(const Config& config) {
    return attempt(config, [this](Trial& trial) { verify(trial); });
}

}  // namespace warpfit
