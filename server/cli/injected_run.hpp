#pragma once

#include "base/process.hpp"
#include "command.hpp"

namespace warpfit::cli {

/// Runs a user's program with our library in each of its processes that uses CUDA, which leave
/// their records in `records`. Returns its exit status. With --json, its output goes to standard
/// error.
int run_injected(const Globals& globals, const std::vector<std::string>& command,
                 const std::filesystem::path& records,
                 std::map<std::string, std::string> settings = {});

}  // namespace warpfit::cli
