#include "live/live_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "live/rewrite_space.hpp"

namespace warpfit {
namespace {

constexpr int most_idle_launches = 8;

template <class Value>
std::string bytes_of(const Value* values, std::size_t count) {
    return {reinterpret_cast<const char*>(values), count * sizeof(Value)};
}

void refuse(Trial& trial, std::string_view reason) {
    trial.status = TrialStatus::unlaunchable;
    trial.reason = reason;
}

}  // namespace

LiveRunner::LiveRunner(const LiveJob& job, const DeviceInfo& device,
                       const std::filesystem::path& scratch, std::function<void(bool)> on_running,
                       std::function<bool()> contended)
    : job_(job),
      sm_count_(device.device_class.sm_count),
      on_running_(std::move(on_running)),
      contended_(std::move(contended)),
      program_(job, scratch),
      kernel_(analyse_kernel(job)) {}

void LiveRunner::prepare(const Problem&) {
    try {
        for (int idle = 0; idle < most_idle_launches; ++idle) {
            auto parameters = program_.next_launch();
            if (!parameters && idle == 0) {
                throw InputError("the program did not make the same launch when it ran again; " +
                                 program_.ending());
            }
            if (!parameters) {
                break;
            }
            parameters_ = std::move(*parameters);
            if (save_launch()) {
                return;
            }
        }
    } catch (const CallFailed& failure) {
        throw InputError(failure.what());
    }
    throw InputError("its launches change no memory, so a variant's output could not be checked");
}

bool LiveRunner::save_launch() {
    const std::vector<std::string> names = make_variant(kernel_, {}).rule.variables;
    wire::Message saved =
        program_.call(wire::Call::save, wire::Tolerance{job_.tolerance, job_.uses_doubles}, names);
    const bool changes_memory = saved.take<bool>();
    const auto places = saved.take<std::vector<wire::Allocation>>();
    for (std::size_t index = 0; index < names.size(); ++index) {
        variables_[names[index]] = places.at(index).address;
    }
    allocations_ = saved.take<std::vector<wire::Allocation>>();
    return changes_memory;
}

std::uint64_t LiveRunner::allocation_of(std::uint64_t address) const {
    const auto later =
        std::ranges::upper_bound(allocations_, address, {}, &wire::Allocation::address);
    const bool is_inside =
        later != allocations_.begin() && address - later[-1].address < later[-1].bytes;
    return is_inside ? later[-1].address : 0;
}

wire::FunctionFacts LiveRunner::describe(std::size_t function, const Dim3& block) {
    return program_.call(wire::Call::describe, function, static_cast<int>(block.volume()))
        .take<wire::FunctionFacts>();
}

LiveRunner::Loaded LiveRunner::load(const ptx::Variant& variant, const Compiled& compiled) {
    const bool is_original = variant == ptx::Variant();
    Loaded loaded{.parameters = parameters_};
    if (!is_original) {
        loaded.function =
            program_.call(wire::Call::load, compiled.variant.value().binary).take<std::size_t>();
    }
    Trial& trial = loaded.selection.trial;
    trial.launch = job_.launch;
    if (variant.uses(ptx::Rewrite::reshape)) {
        trial.launch.block = dimensions_of(variant.block);
    }
    const wire::FunctionFacts facts = describe(loaded.function, trial.launch.block);
    trial.blocks_per_sm = facts.blocks_per_sm;
    trial.resources = {.registers = facts.registers,
                       .static_shared = facts.static_shared,
                       .local_bytes = facts.local_bytes,
                       .spill_bytes = is_original ? 0 : compiled.variant->resources.spill_bytes,
                       .max_threads = facts.max_threads};
    if (is_original) {
        return loaded;
    }

    const ptx::LaunchRule rule = make_variant(kernel_, variant).rule;
    ptx::LoadedVariant found{
        .blocks_at_once = static_cast<std::uint32_t>(facts.blocks_per_sm * sm_count_),
        .max_threads = static_cast<std::uint32_t>(facts.max_threads),
        .allocation_of = [this](std::uint64_t address) { return allocation_of(address); }};
    for (const std::string& name : rule.variables) {
        found.variables.push_back(variables_.at(name));
    }
    std::vector<const void*> pointers;
    pointers.reserve(parameters_.size());
    for (const std::string& parameter : parameters_) {
        pointers.push_back(parameter.data());
    }
    const wire::Shape shape = shape_of(job_.launch);
    const ptx::VariantLaunch planned =
        plan_launch(rule, found, {shape.grid, shape.block, pointers.data()});
    if (const auto misfit = describe_misfit(rule, facts.blocks_per_sm,
                                            describe(0, job_.launch.block).blocks_per_sm);
        !misfit.empty()) {
        refuse(trial, misfit);
    } else if (planned.mismatch != ptx::Mismatch::none) {
        refuse(trial, ptx::describe(planned.mismatch));
    } else {
        trial.launch.grid = dimensions_of(planned.grid);
        loaded.parameters.push_back(bytes_of(&planned.geometry, 1));
        loaded.parameters.push_back(bytes_of(found.variables.data(), found.variables.size()));
    }
    return loaded;
}

Selection LiveRunner::select(const Config& config, const Compiled& compiled) {
    auto known = loaded_.find(config);
    if (known == loaded_.end()) {
        try {
            known = loaded_.emplace(config, load(variant_of(job_, config), compiled)).first;
        } catch (const CallFailed& failure) {
            Selection refused{.trial = {.config = config}, .refused_by_driver = true};
            refuse(refused.trial, failure.what());
            return refused;
        }
        known->second.selection.trial.config = config;
    }
    selected_ = &known->second;
    return selected_->selection;
}

Verification LiveRunner::verify(bool) {
    const double time_us = sample(1).times_us.at(0);
    auto mismatch = program_.call(wire::Call::compare).take<std::string>();
    return {.status = mismatch.empty() ? TrialStatus::ok : TrialStatus::wrong_output,
            .reason = std::move(mismatch),
            .time_us = time_us};
}

Samples LiveRunner::sample(int count) {
    on_running_(true);
    wire::Message times = program_.call(wire::Call::run, selected_->function,
                                        shape_of(selected_->selection.trial.launch),
                                        selected_->parameters, static_cast<std::size_t>(count));
    on_running_(false);
    return {.times_us = times.take<std::vector<double>>(), .contended = contended_()};
}

}  // namespace warpfit
