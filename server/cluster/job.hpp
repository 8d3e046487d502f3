#pragma once

#include <filesystem>

#include "core/sweep.hpp"
#include "spec/spec.hpp"

namespace warpfit {

constexpr std::size_t max_tasks = 100'000;

/// One kernel at one size. Its shards are tasks that follow each other.
struct JobPart {
    std::size_t kernel = 0;
    std::string name;
    Size size;
};

/// Sweeps that a cluster runs, and the folder through which its tasks and the user meet:
///
///     job.json  task.sh  specs/KERNEL  stores/TASK.db  done/TASK  failed/TASK  logs/  slurm-ids
///
/// A task is named by its number, or is `final`, which times the shards' finalists on one device.
/// Only its own task opens a store until that task is done.
struct Job {
    std::filesystem::path folder;
    std::vector<JobPart> parts;
    int shards = 1;
    SweepRequest request;  ///< Without sizes.

    /// Throws InputError.
    static Job open(const std::filesystem::path& folder);
    void create(const std::vector<Spec>& specs, const std::string& script) const;

    std::size_t task_count() const { return parts.size() * shards; }
    Spec spec(const JobPart& part) const;
    std::filesystem::path store_file(const std::string& task) const;
    /// False again if the task's results have been lost since, so that it is run again.
    bool is_done(const std::string& task) const;
    /// Why it failed; nothing if it was killed before it could record a reason.
    std::optional<std::string> failure(const std::string& task) const;
    /// The numbered tasks that are not done.
    std::vector<std::size_t> unfinished() const;

    void mark_done(const std::string& task) const;
    void mark_failed(const std::string& task, const std::string& why) const;
    void unmark(const std::string& task) const;
};

constexpr const char* final_task = "final";

}  // namespace warpfit
