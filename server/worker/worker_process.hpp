#pragma once

#include <filesystem>

namespace warpfit {

/// The other side of a Worker: answers its parent until the parent is gone, then ends the process.
[[noreturn]] void serve_as_worker(const std::filesystem::path& scratch, bool background,
                                  const std::filesystem::path& live_job);

}  // namespace warpfit
