#pragma once

#include <stop_token>

#include "cluster/job.hpp"
#include "store/merge.hpp"

namespace warpfit {

/// Runs one task, resuming from the trials in its store, and marks it as done or failed. Throws if
/// it fails.
void run_task(const Job& job, const std::string& task, const std::stop_token& stop);

/// Adds the trials of the numbered tasks that are done, with no winners.
Merged merge_shards(const Job& job, Store& into);

}  // namespace warpfit
