#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "plans/session.hpp"

using namespace warpfit;
using namespace warpfit::client;

namespace {

/// A daemon that only knows the kernel's spec has less to offer than local results for that spec.
bool is_better_informed(const PlanTable& local, const PlanTable& served) {
    return local.hash == served.hash && !local.sizes.empty() && served.sizes.empty() &&
           served.pins.empty();
}

/// If this user has tuned another source of the kernel, an edit is why there are no plans, and
/// starting a daemon would not help. Else `otherwise`.
std::string why_no_table(const PlanFolder& folder, const TableName& name,
                         const std::string& otherwise) {
    if (name.hash.empty() || folder.table(name)) {
        return otherwise;
    }
    const std::optional<PlanTable> tuned = folder.local_table({name.kernel, name.device_key, ""});
    if (!tuned || tuned->hash == name.hash) {
        return otherwise;
    }
    if (tuned->hash.starts_with(name.hash)) {
        return "plans that were tuned here need the whole hash, " + tuned->hash;
    }
    return fmt::format(
        "it was never tuned here from the source with hash {:.8}: the source has changed since "
        "version {:.8}, and needs `warpfit tune`",
        name.hash, tuned->hash);
}

}  // namespace

void warpfit_client::run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] {
        const Lock lock(mutex_);
        changed_.notify_all();
    });
    // A job's processes start together; jitter keeps them from polling together.
    std::minstd_rand random(getpid());
    Lock lock(mutex_);
    while (!stop.stop_requested()) {
        if (Clock::now() < next_round_) {
            changed_.wait_until(lock, Clock::time_point(next_round_));
            continue;
        }
        const std::uint64_t round = ++rounds_begun_;
        const Clock::duration interval = settings_.refresh;
        next_round_ = Clock::now() + interval * (90 + static_cast<int>(random() % 21)) / 100;
        // Entries are never removed, so the iterator survives while others add theirs.
        for (const auto& [identity, kernel] : kernels_) {
            lock.unlock();
            refresh(*kernel, stop);
            lock.lock();
        }
        if (stop.stop_requested()) {
            next_round_ = Clock::now();
        } else {
            rounds_ended_ = round;
            changed_.notify_all();
        }
    }
}

void warpfit_client::refresh(warpfit_kernel& kernel, const std::stop_token& stop) {
    std::string problem;
    try {
        refresh_table(kernel, stop);
        report_misses(kernel, stop);
    } catch (const Unreachable& error) {
        problem = why_no_table(folder_, kernel.resolved.request().name, error.what());
    } catch (const std::exception& error) {
        problem = error.what();
    }
    if (!stop.stop_requested()) {
        const Lock lock(mutex_);
        if (!kernel.misfit) {
            note_problem(kernel, problem);
        }
        kernel.asked = true;
        changed_.notify_all();
    }
}

void warpfit_client::refresh_table(warpfit_kernel& kernel, const std::stop_token& stop) {
    const TableName& name = kernel.resolved.request().name;
    Lock lock(mutex_);
    const KernelPlans* plans = kernel.resolved.plans();
    const std::shared_ptr<const Selector> held = plans != nullptr ? plans->selector() : nullptr;
    const bool keeps_table = (settings_.frozen && held) || (closing_ && kernel.asked);
    lock.unlock();

    std::string etag = kernel.etag;
    std::optional<PlanTable> table;
    try {
        table = keeps_table ? std::nullopt : daemon_->table(name, etag, stop);
    } catch (const NotFound&) {
        fall_back(kernel, folder_.local_table(name));
        throw;
    }
    if (const auto local = table ? folder_.local_table(name) : std::nullopt;
        local && is_better_informed(*local, *table)) {
        fall_back(kernel, local);
        return;
    }
    if (table || held) {
        // Variants come first, so that a launch never finds its plans changed and its code absent.
        fetch_variants(kernel, table ? *table : held->table(), stop);
    }
    if (table) {
        install(kernel, *table);
        kernel.etag = etag;
    }
}

template <class Write>
void warpfit_client::cache(const Write& write) const {
    try {
        write();
    } catch (const Failure& failure) {
        log_.write(fmt::format("the next run will have no cache: {}", failure.what()));
    }
}

void warpfit_client::install(warpfit_kernel& kernel, const PlanTable& table) {
    const TableName& name = kernel.resolved.request().name;
    const Selector checked(table);  // An unsound table throws, and leaves the plans in force.
    if (folder_.table(name) != table) {
        cache([&] { folder_.keep_from_daemon(name, table); });
    }
    const Lock lock(mutex_);
    adopt(kernel, table, "the daemon");
}

void warpfit_client::fall_back(warpfit_kernel& kernel, const std::optional<PlanTable>& local) {
    kernel.etag.clear();
    folder_.forget_from_daemon(kernel.resolved.request().name);
    const Lock lock(mutex_);
    if (!local) {
        kernel.resolved.withdraw();
        return;
    }
    adopt(kernel, *local, "the local store");
    if (kernel.launches) {
        load_local_variants(kernel);
    }
}

void warpfit_client::adopt(warpfit_kernel& kernel, const PlanTable& table,
                           std::string_view origin) {
    const TableName& name = kernel.resolved.request().name;
    try {
        if (kernel.resolved.adopt(table)) {
            log_.write(fmt::format("{} on {}: plans from {}, for {} tuned size(s) of {}",
                                   name.kernel, name.device_key, origin, table.sizes.size(),
                                   table.hash));
        }
        kernel.misfit = false;
    } catch (const InputError& error) {
        kernel.resolved.withdraw();
        kernel.misfit = true;
        note_problem(kernel, error.what());
    }
}

void warpfit_client::fetch_variants(warpfit_kernel& kernel, const PlanTable& table,
                                    const std::stop_token& stop) {
    Lock lock(mutex_);
    if (!kernel.launches || kernel.settled) {
        return;
    }
    const std::vector<std::string> missing = kernel.resolved.missing_variants(table);
    lock.unlock();
    std::vector<Variant> variants;
    for (const std::string& hash : missing) {
        if (auto cached = folder_.variant(hash)) {
            variants.push_back(std::move(*cached));
        } else {
            variants.push_back(daemon_->variant(kernel.resolved.request().name, hash, stop));
            cache([&] { folder_.keep(variants.back()); });
        }
    }
    lock.lock();
    kernel.resolved.add_variants(std::move(variants));
}

void warpfit_client::report_misses(warpfit_kernel& kernel, const std::stop_token& stop) {
    Lock lock(mutex_);
    const auto missed =
        settings_.frozen ? std::vector<MissedSize>() : kernel.resolved.take_misses();
    lock.unlock();
    if (!missed.empty()) {
        daemon_->report(kernel.resolved.request().name, missed, stop);
    }
}

void warpfit_client::wind_up() {
    Lock lock(mutex_);
    const std::uint64_t wanted = rounds_begun_ + 1;
    closing_ = true;
    next_round_ = Clock::now();
    changed_.notify_all();
    changed_.wait_for(lock, closing_wait, [&] { return rounds_ended_ >= wanted; });
}

void warpfit_client::before_fork() { mutex_.lock(); }

void warpfit_client::after_fork(bool in_child) {
    if (in_child) {
        // The old one still counts the parent's waiting threads, and would wait for them.
        std::construct_at(&changed_);
        for (const auto& [identity, kernel] : kernels_) {
            kernel->resolved.restart_after_fork();
        }
    }
    mutex_.unlock();
}
