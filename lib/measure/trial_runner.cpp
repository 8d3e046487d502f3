#include "measure/trial_runner.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "core/launchable.hpp"
#include "measure/cache_flush.hpp"
#include "measure/host_data.hpp"
#include "measure/launch_plan.hpp"
#include "measure/signature.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_loaded_kernels = 64;
constexpr int max_timing_tries = 5;

/// Reserves a capture's device addresses before the driver can give them to another allocation.
Device& with_captured_addresses(Device& device, const Spec& spec) {
    for (std::size_t index = 0; index < spec.arguments.size(); ++index) {
        if (const auto* array = std::get_if<ArrayArgument>(&spec.arguments[index].what);
            array && array->address) {
            required(device.abilities().addresses)
                .map(*array->address - guard_bytes,
                     element_count(spec, index, spec.sizes) * size_of(array->type) +
                         2 * guard_bytes);
        }
    }
    return device;
}

}  // namespace

TrialRunner::TrialRunner(std::unique_ptr<Device> device, DeviceInfo info, Spec spec,
                         const Variant& checker, std::function<void(bool)> on_running)
    : device_(std::move(device)),
      info_(std::move(info)),
      spec_(std::move(spec)),
      checker_(with_captured_addresses(*device_, spec_), info_, checker),
      on_running_(std::move(on_running)) {}

void TrialRunner::prepare(const Problem& problem) {
    queue_run_ = nullptr;
    size_ = problem.size;
    workload_.emplace(*device_, info_.device_class.backend, checker_, spec_, size_);
    cache_flush_ =
        problem.cache == CacheMode::cold ? device_->allocate(flush_bytes(info_)) : nullptr;
}

Kernel& TrialRunner::load(const Variant& variant) {
    std::unique_ptr<Kernel>& kernel = kernels_[variant.hash + variant.symbol];
    if (!kernel) {
        kernel = device_->load(variant);
    }
    return *kernel;
}

Selection TrialRunner::select(const Config& config, const Compiled& compiled) {
    queue_run_ = nullptr;
    if (kernels_.size() >= max_loaded_kernels) {
        kernels_.clear();
    }
    Selection selection{.trial = {.config = config}, .has_reference = workload_->has_reference()};
    std::optional<std::string> obstacle;
    try {
        obstacle = plan(config, compiled, selection);
    } catch (const InputError& error) {
        obstacle = error.what();
    } catch (const std::runtime_error& error) {
        obstacle = error.what();
        selection.refused_by_driver = true;
    }
    if (obstacle) {
        selection.trial.status = TrialStatus::unlaunchable;
        selection.trial.reason = *obstacle;
    }
    return selection;
}

std::optional<std::string> TrialRunner::plan(const Config& config, const Compiled& compiled,
                                             Selection& selection) {
    DeviceFacts facts = facts_of(info_);
    const auto arrange = [&] {
        return workload_->arguments(config, spec_.rules.bind(size_, config, facts));
    };
    if (!spec_.alternatives.empty()) {
        const auto arguments = arrange();
        const auto load_entry = [&](const std::string& entry) -> Kernel& {
            Variant variant = compiled.variant.value();
            const auto lowered = variant.globals.find(entry);
            variant.symbol = lowered != variant.globals.end() ? lowered->second : entry;
            variant.resources = {};
            Kernel& kernel = load(variant);
            workload_->bind(kernel, arguments);
            return kernel;
        };
        queue_run_ =
            plan_pipeline({*device_, info_, spec_, size_, arguments, load_entry}, selection.trial);
        return std::nullopt;
    }
    Kernel& kernel = load(compiled.variant.value());
    selection.trial.resources = kernel.resources();
    if (auto mismatch = signature_mismatch(spec_, info_.device_class.backend,
                                           compiled.parameter_types, kernel.parameter_sizes())) {
        selection.signature_fits = false;
        return mismatch;
    }
    if (auto obstacle = plan_launch(kernel, info_, spec_.rules, size_, selection.trial)) {
        return obstacle;
    }
    const Launch& launch = selection.trial.launch;
    if (config == spec_.default_config) {
        selection.suggested_block = kernel.suggested_block(launch.shared_bytes);
    }
    facts.blocks_per_sm = selection.trial.blocks_per_sm;
    queue_run_ = [this, &kernel, launch, parameters = workload_->bind(kernel, arrange())] {
        device_->launch(kernel, launch, parameters);
    };
    return std::nullopt;
}

void TrialRunner::flush_cache() {
    if (cache_flush_) {
        device_->fill({cache_flush_.get(), 0, flush_bytes(info_)}, 0);
    }
}

std::vector<double> TrialRunner::finish() {
    std::vector<double> times = device_->finish([&] { on_running_(true); });
    on_running_(false);
    return times;
}

double TrialRunner::run_by_host_clock() {
    device_->finish([] {});
    on_running_(true);
    const auto start = std::chrono::steady_clock::now();
    queue_run_();
    device_->finish([] {});
    const std::chrono::duration<double, std::micro> taken =
        std::chrono::steady_clock::now() - start;
    on_running_(false);
    return taken.count();
}

Verification TrialRunner::verify(bool adopt) {
    const bool is_pipeline = !spec_.alternatives.empty();
    if (is_pipeline) {
        // The host's clock would count the driver's work on a first launch.
        workload_->reset();
        run_by_host_clock();
    }
    workload_->reset();
    flush_cache();
    if (!is_pipeline) {
        try {
            queue_run_();
        } catch (const Failure& refusal) {
            device_->finish([] {});  // Throws again if the device has faulted.
            return {.status = TrialStatus::unlaunchable, .reason = refusal.what()};
        }
    }
    const std::vector<double> times = is_pipeline ? std::vector{run_by_host_clock()} : finish();
    workload_->collect_variables();
    Verification verification;
    if (adopt) {
        workload_->adopt_outputs();
        verification.unchanged = workload_->unchanged_outputs();
    }
    if (auto mismatch = workload_->mismatch()) {
        verification.status = TrialStatus::wrong_output;
        verification.reason = std::move(*mismatch);
    }
    verification.time_us = times.empty() ? sample(1).times_us.front() : times.front();
    return verification;
}

Samples TrialRunner::sample(int count) {
    std::vector<double> times;
    for (int tries = 0; std::ssize(times) < count; ++tries) {
        if (tries == max_timing_tries) {
            throw MachineFault("the timer keeps losing launches; try --timer events");
        }
        for (auto run = std::ssize(times); run < count; ++run) {
            workload_->restore();
            flush_cache();
            if (spec_.alternatives.empty()) {
                queue_run_();
            } else {
                times.push_back(run_by_host_clock());
            }
        }
        if (spec_.alternatives.empty()) {
            std::ranges::copy(finish(), std::back_inserter(times));
        }
    }
    return {.times_us = std::move(times), .contended = device_->contended()};
}

std::map<std::string, double> TrialRunner::count() {
    sample(1);
    workload_->restore();
    flush_cache();
    device_->finish([] {});
    return required(device_->abilities().counters).count(queue_run_);
}

double TrialRunner::energy_uj() {
    const EnergyReading reading = read_energy(/*restoring=*/true);
    return reading.energy_uj / reading.runs;
}

double TrialRunner::power_w() {
    const EnergyReading reading = read_energy(/*restoring=*/false);
    return reading.energy_uj / reading.time_us;
}

void TrialRunner::save_arrays(const std::vector<std::size_t>& indices,
                              const std::filesystem::path& folder) {
    for (const std::size_t index : indices) {
        workload_->save(index, folder / std::to_string(index));
    }
}

TrialRunner::EnergyReading TrialRunner::read_energy(bool restoring) {
    using namespace std::chrono_literals;
    EnergyMeter& meter = required(device_->abilities().energy);
    const int batch = static_cast<int>(std::clamp(8000 / sample(1).times_us.at(0), 1.0, 500.0));
    // The counter moves in steps, so the runs are counted from one step to a later one.
    double runs = 0;
    const auto run_to_next_step = [&](std::chrono::milliseconds least) {
        const auto start = std::chrono::steady_clock::now();
        for (double last = meter.energy_uj();;) {
            for (int run = 0; run < batch; ++run) {
                if (restoring) {
                    workload_->restore();
                }
                flush_cache();
                queue_run_();
            }
            // A reading takes milliseconds, in which the device must not idle.
            const double now = meter.energy_uj();
            finish();
            runs += batch;
            const auto taken = std::chrono::steady_clock::now() - start;
            if (std::exchange(last, now) != now && taken >= least) {
                return now;
            }
            if (taken > least + 5s) {
                throw Failure("the device's energy counter does not advance");
            }
        }
    };
    const double before = run_to_next_step(100ms);
    runs = 0;
    const Stopwatch clock;
    const double after = run_to_next_step(300ms);
    return {after - before, runs, clock.seconds() * 1e6};
}

}  // namespace warpfit
