#pragma once

#include <filesystem>

namespace warpfit {

/// How a worker process is started: as `PROGRAM worker ...`.
struct WorkerCommand {
    /// `warpfit` starts itself. Unlike its path, this link names the same build after an upgrade.
    std::filesystem::path program = "/proc/self/exe";
    /// For `optimize`: the file of a LiveJob, whose rewrites the worker compiles and runs in place
    /// of a spec's source.
    std::filesystem::path live_job;
};

}  // namespace warpfit
