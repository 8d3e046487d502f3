#pragma once

#include "cluster/job.hpp"
#include "command.hpp"

namespace warpfit::cli {

/// Merges what a job has so far into the store or the daemon, and says how it stands. Returns 1 if
/// it has ended with tasks that are not done.
int collect_job(const Globals& globals, const Job& job);

}  // namespace warpfit::cli
