#pragma once

#include "cluster/job.hpp"

namespace warpfit {

/// The batch script of a job. `options` are long options of sbatch, such as `partition=gpu` or
/// `--exclusive`. Throws InputError for one that would not stay one option there.
std::string batch_script(const Job& job, const std::vector<std::string>& options);

/// Submits these tasks, in as many arrays as the site's limit needs, and the final task after them.
/// Returns Slurm's ids. With `wait`, it returns when the final task has ended. Throws Failure.
std::vector<std::string> submit_tasks(const Job& job, const std::vector<std::size_t>& tasks,
                                      bool wait);

/// Whether Slurm still has any of the job's tasks waiting or running.
bool is_under_way(const Job& job);

}  // namespace warpfit
