#include "plans/session.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "abi/boundary.hpp"
#include "select/similar_device.hpp"

using namespace warpfit;
using namespace warpfit::client;
using namespace std::chrono_literals;

namespace {

/// How long an application that gave no hash waits for the daemon to confirm its cached plans.
constexpr auto confirmation_wait = 25ms;
constexpr auto variant_wait = 60s;
constexpr auto retry_pause = 100ms;

std::string identity_of(const KernelRequest& request) {
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.name.kernel, request.name.device_key,
                       request.name.hash, request.device.ordinal, fmt::join(request.axes, ","),
                       to_string(request.defines));
}

}  // namespace

warpfit_client::warpfit_client(Settings settings) : settings_(std::move(settings)) {
    if (settings_.bundle.empty()) {
        daemon_.emplace(settings_.url, settings_.token, Rights::read);
    } else {
        bundle_ = decode_bundle(read_file(settings_.bundle, max_bundle_bytes), settings_.bundle);
    }
}

void warpfit_client::wake() {
    if (daemon_) {
        background_.wake();
    }
}

void warpfit_client::note_problem(warpfit_kernel& kernel, const std::string& problem) {
    if (problem != kernel.problem && !problem.empty()) {
        log_.write(fmt::format("{}: {}", kernel.resolved.request().name.kernel, problem));
    }
    kernel.problem = problem;
}

void warpfit_client::load_from_bundle(warpfit_kernel& kernel) {
    const KernelRequest& request = kernel.resolved.request();
    const TableName& name = request.name;
    std::vector<PlanTable> tables;
    std::ranges::copy_if(bundle_->tables, std::back_inserter(tables), [&](const PlanTable& table) {
        return table.kernel == name.kernel && table.hash.starts_with(name.hash);
    });
    kernel.asked = true;
    if (auto table = table_for(request.device.device_class, tables)) {
        kernel.resolved.adopt(std::move(*table));
        log_.write(
            fmt::format("{} on {}: plans from {}", name.kernel, name.device_key, settings_.bundle));
    } else if (tables.empty() &&
               std::ranges::count(bundle_->tables, name.kernel, &PlanTable::kernel) > 0) {
        note_problem(kernel,
                     fmt::format("{} has no plans of this kernel and source hash: the source has "
                                 "changed, and needs `warpfit tune` and a new bundle",
                                 settings_.bundle));
    } else {
        note_problem(kernel, fmt::format("{} has no plans of this kernel for {}", settings_.bundle,
                                         to_string(request.device.device_class.backend)));
    }
}

void warpfit_client::load_from_cache(warpfit_kernel& kernel) {
    const TableName& name = kernel.resolved.request().name;
    try {
        if (auto table = folder_.table(name)) {
            kernel.resolved.adopt(std::move(*table));
            kernel.asked = settings_.frozen;
            log_.write(fmt::format("{} on {}: plans from the cache", name.kernel, name.device_key));
        }
    } catch (const InputError& error) {
        // The cache may be older than the application, so only a daemon's table counts as a misfit.
        note_problem(kernel, fmt::format("the cached plans do not fit: {}", error.what()));
    }
}

warpfit_kernel& warpfit_client::open(KernelRequest request) {
    wake();
    const std::string identity = identity_of(request);
    Lock lock(mutex_);
    if (!kernels_.contains(identity)) {
        auto fresh = std::make_unique<warpfit_kernel>(*this, std::move(request), log_);
        bundle_ ? load_from_bundle(*fresh) : load_from_cache(*fresh);
        kernels_.emplace(identity, std::move(fresh));
        next_round_ = Clock::now();
        changed_.notify_all();
    }
    warpfit_kernel& kernel = *kernels_.at(identity);
    if (kernel.resolved.plans() == nullptr) {
        await_first_answer(lock, kernel, first_answer_wait);
    } else if (kernel.resolved.request().name.hash.empty()) {
        await_first_answer(lock, kernel, confirmation_wait);
    }
    if (kernel.misfit) {
        throw InputError(kernel.problem);
    }
    return kernel;
}

void warpfit_client::await_first_answer(Lock& lock, const warpfit_kernel& kernel,
                                        std::chrono::milliseconds most) {
    const std::chrono::milliseconds wait = std::min(most, patience_);
    if (!changed_.wait_for(lock, wait, [&] { return kernel.asked; })) {
        patience_ -= std::min(wait, patience_);
    }
}

bool warpfit_client::await_round(Lock& lock, Clock::time_point deadline) {
    const std::uint64_t wanted = rounds_begun_ + 1;
    next_round_ = Clock::now();
    changed_.notify_all();
    return daemon_ && !closing_ &&
           changed_.wait_until(lock, deadline, [&] { return rounds_ended_ >= wanted; });
}

void warpfit_client::wait_ready(std::chrono::milliseconds timeout) {
    wake();
    const auto deadline = Clock::now() + std::clamp<std::chrono::milliseconds>(timeout, 0ms, 8760h);
    const auto unready = [&] {
        return std::ranges::find_if(
            kernels_, [](const auto& entry) { return entry.second->resolved.plans() == nullptr; });
    };
    Lock lock(mutex_);
    while (await_round(lock, deadline) && unready() != kernels_.end() &&
           !unready()->second->misfit && Clock::now() < deadline) {
        changed_.wait_until(lock, std::min(deadline, Clock::now() + retry_pause),
                            [&] { return unready() == kernels_.end(); });
    }
    if (const auto entry = unready(); entry != kernels_.end()) {
        const warpfit_kernel& kernel = *entry->second;
        if (kernel.misfit) {
            throw InputError(kernel.problem);
        }
        throw NoPlan(fmt::format("{} has no plans: {}", kernel.resolved.request().name.kernel,
                                 kernel.asked ? kernel.problem : "the daemon has not answered"));
    }
}

std::string warpfit_client::explain(warpfit_kernel& kernel, ExtentSpan size, Code code) {
    const Lock lock(mutex_);
    if (const KernelPlans* plans = kernel.resolved.plans()) {
        const bool troubled = code == Code::served && !kernel.problem.empty();
        return plans->explain(size, code) + (troubled ? " (" + kernel.problem + ")" : "");
    }
    return fmt::format("{} has no plans: {}", kernel.resolved.request().name.kernel,
                       kernel.asked ? kernel.problem : "the daemon has not answered");
}

warpfit_plan warpfit_client::decide(warpfit_kernel& kernel, ExtentSpan size) noexcept {
    wake();
    return kernel.resolved.decide(size, Code::applications);
}

void warpfit_client::load_local_variants(warpfit_kernel& kernel) {
    const KernelPlans* plans = kernel.resolved.plans();
    if (plans == nullptr) {
        return;
    }
    std::vector<Variant> found;
    for (const std::string& hash : kernel.resolved.missing_variants(plans->selector()->table())) {
        if (bundle_) {
            std::ranges::copy_if(bundle_->variants, std::back_inserter(found),
                                 [&](const Variant& variant) { return variant.hash == hash; });
        } else if (auto variant = folder_.variant(hash)) {
            found.push_back(std::move(*variant));
        }
    }
    kernel.resolved.add_variants(std::move(found));
}

void warpfit_client::start_launching(warpfit_kernel& kernel) {
    Lock lock(mutex_);
    if (!kernel.launches && kernel.resolved.request().name.hash.empty()) {
        // The cache may hold the code of a source that has since been edited.
        await_first_answer(lock, kernel, first_answer_wait);
    }
    if (std::exchange(kernel.launches, true)) {
        return;
    }
    load_local_variants(kernel);
    const KernelPlans* plans = kernel.resolved.plans();
    if (plans != nullptr && !kernel.resolved.missing_variants(plans->selector()->table()).empty()) {
        // Frozen plans must not change when the rest arrives, so they wait for all of it.
        await_round(lock, Clock::now() + (settings_.frozen ? variant_wait : first_answer_wait));
    }
}

warpfit_plan warpfit_client::decide_launch(warpfit_kernel& kernel, ExtentSpan size) {
    wake();
    start_launching(kernel);
    warpfit_plan plan = kernel.resolved.decide(size, Code::served);
    Lock lock(mutex_);
    const KernelPlans* plans = kernel.resolved.plans();
    const bool complete =
        plans != nullptr && kernel.resolved.missing_variants(plans->selector()->table()).empty();
    if (plan.config == nullptr && !complete) {
        await_round(lock, Clock::now() + variant_wait);
    }
    kernel.settled = kernel.settled || (settings_.frozen && plan.config != nullptr);
    lock.unlock();
    if (plan.config == nullptr) {
        plan = kernel.resolved.decide(size, Code::served);
    }
    if (plan.config == nullptr) {
        throw NoPlan(explain(kernel, size, Code::served));
    }
    return plan;
}
