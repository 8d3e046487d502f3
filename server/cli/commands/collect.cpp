#include "commands/collect.hpp"

#include <fmt/format.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "cluster/slurm.hpp"
#include "cluster/tasks.hpp"
#include "commands/merge.hpp"

namespace warpfit::cli {
namespace {

Json merge_results(const Globals& globals, const Job& job, bool complete) {
    const TemporaryFolder scratch;
    Store gathered(complete ? job.store_file(final_task) : scratch.path() / "shards.db");
    if (!complete) {
        merge_shards(job, gathered);
    }
    return merge_from(globals, gathered,
                      {.current = MergedCurrent::newer, .label = own_label(".")});
}

Json failed_tasks(const Job& job, bool under_way) {
    Json failed = Json::array();
    const auto add = [&](const std::string& task, const std::string& what) {
        if (const auto why = job.failure(task); why || !under_way) {
            failed.push_back(
                {{"task", task},
                 {"what", what},
                 {"reason",
                  why.value_or("it was killed, or never started; see the folder's logs")}});
        }
    };
    const std::vector<std::size_t> unfinished = job.unfinished();
    for (const std::size_t task : unfinished) {
        const JobPart& part = job.parts[task / job.shards];
        add(std::to_string(task),
            fmt::format("{} at {}, shard {} of {}", part.name, describe_size(part.size),
                        task % job.shards + 1, job.shards));
    }
    if (unfinished.empty() && !job.is_done(final_task)) {
        add(final_task, "the finals");
    }
    return failed;
}

class CollectCommand : public Command {
public:
    Usage usage() override {
        return {"collect",
                "Merge a Slurm job's results into the store or a daemon, and report failed tasks",
                "warpfit collect warpfit-job",
                {{"FOLDER", &folder_, "The job's folder (default: warpfit-job)"}}};
    }

    int run(const Globals& globals) override { return collect_job(globals, Job::open(folder_)); }

private:
    std::string folder_ = "warpfit-job";
};

const Registration<CollectCommand> collect_registration;

}  // namespace

int collect_job(const Globals& globals, const Job& job) {
    // In this order, so that a job which ends meanwhile is not taken for a failed one.
    const bool was_queued = !job.is_done(final_task) && is_under_way(job);
    const bool complete = job.is_done(final_task);
    const std::size_t done = job.task_count() - job.unfinished().size();
    const Json failed = complete ? Json::array() : failed_tasks(job, was_queued);
    const Json merged = merge_results(globals, job, complete);
    const std::string state = complete ? "done" : was_queued ? "running" : "failed";
    if (globals.json) {
        fmt::print("{}\n", dump_json({{"state", state},
                                      {"tasks", job.task_count()},
                                      {"done", done},
                                      {"failed", failed},
                                      {"merged", merged}}));
        return state == "failed" ? 1 : 0;
    }
    fmt::print("{} of {} tasks are done. New here: {} trials and {} winners.\n", done,
               job.task_count(), merged.at("trials").dump(), merged.at("verdicts").dump());
    for (const Json& task : failed) {
        fmt::print("  task {} ({}) failed: {}\n", task.at("task").get<std::string>(),
                   task.at("what").get<std::string>(),
                   printable(task.at("reason").get<std::string>()));
    }
    fmt::print("{}\n", complete ? "`warpfit report NAME` shows the results."
                       : was_queued
                           ? "Winners are named when all tasks are done; collect again then."
                           : "`warpfit submit --retry --folder FOLDER` runs only those again.");
    return state == "failed" ? 1 : 0;
}

}  // namespace warpfit::cli
