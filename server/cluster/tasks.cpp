#include "cluster/tasks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "sweep/stored_sweep.hpp"

namespace warpfit {
namespace {

/// The final task times every finalist in every round, so it takes only the shards' fastest.
constexpr std::size_t max_joint_finalists = 64;

void sweep_part(const Job& job, const JobPart& part, Store& store, SweepRequest request,
                const std::stop_token& stop) {
    request.sizes = {part.size};
    const SweepResult result = run_stored_sweep(store, job.spec(part), request, {}, stop);
    if (result.stopped || !result.error.empty()) {
        throw Failure(result.stopped ? "it was stopped, as at its time limit; run again, it resumes"
                                     : result.error);
    }
}

void run_shard(const Job& job, std::size_t task, const std::stop_token& stop) {
    SweepRequest request = job.request;
    request.shard = static_cast<int>(task % job.shards);
    request.shard_count = job.shards;
    Store store(job.store_file(std::to_string(task)));
    sweep_part(job, job.parts.at(task / job.shards), store, request, stop);
}

/// A request that times the fastest of the shards' finalists again, on their class of device.
SweepRequest finals_of(const Job& job, std::size_t part) {
    const std::string hash = job.spec(job.parts[part]).hash;
    std::set<std::string> devices;
    std::multimap<double, Config> by_time;
    for (std::size_t task = part * job.shards; task < (part + 1) * job.shards; ++task) {
        Store shard(job.store_file(std::to_string(task)));
        const Series series = shard.series_of(hash).at(0);
        devices.insert(series.key.device_key);
        for (const Trial& finalist : shard.finalists(series.id)) {
            by_time.emplace(finalist.timing.time_us, finalist.config);
        }
    }
    if (devices.size() > 1) {
        throw Failure(fmt::format(
            "the shards of {} ran on unlike devices ({}), whose times cannot be ranked; "
            "submit again with --constraint or a --gres that names one model",
            job.parts[part].name, fmt::join(devices, ", ")));
    }
    SweepRequest request = job.request;
    request.device = *devices.begin();
    request.budget = 0;
    for (const auto& [time_us, config] : by_time) {
        if (request.finalists.size() < max_joint_finalists &&
            std::ranges::count(request.finalists, config) == 0) {
            request.finalists.push_back(config);
        }
    }
    return request;
}

void run_finals(const Job& job, const std::stop_token& stop) {
    if (!job.unfinished().empty()) {
        throw Failure("it needs every other task to be done");
    }
    Store store(job.store_file(final_task));
    merge_shards(job, store);
    for (std::size_t part = 0; part < job.parts.size(); ++part) {
        sweep_part(job, job.parts[part], store, finals_of(job, part), stop);
    }
}

}  // namespace

void run_task(const Job& job, const std::string& task, const std::stop_token& stop) {
    if (job.is_done(task)) {
        return;
    }
    job.unmark(task);
    try {
        task == final_task ? run_finals(job, stop) : run_shard(job, std::stoull(task), stop);
    } catch (const std::exception& error) {
        job.mark_failed(task, error.what());
        throw;
    }
    job.mark_done(task);
}

Merged merge_shards(const Job& job, Store& into) {
    Merged merged;
    for (std::size_t task = 0; task < job.task_count(); ++task) {
        if (job.is_done(std::to_string(task))) {
            Store shard(job.store_file(std::to_string(task)));
            merged.trials += merge_store(into, shard, {.with_verdicts = false}).trials;
        }
    }
    return merged;
}

}  // namespace warpfit
