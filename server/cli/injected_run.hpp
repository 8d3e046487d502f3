#pragma once

#include "base/process.hpp"
#include "command.hpp"

namespace warpfit::cli {

/// The environment variables that bring our library into each process that uses CUDA.
std::map<std::string, std::string> injection_variables();

/// Those that bring in the libraries of `run`, which do nothing until they are given substitutes.
std::map<std::string, std::string> substitution_variables();

/// Runs a user's program with our library in it, which does `task` (`profile`, `watch` or
/// `capture`) and leaves its records in `records`. Returns the program's exit status. With --json,
/// its output goes to standard error.
int run_injected(const Globals& globals, const std::vector<std::string>& command,
                 const std::string& task, const std::filesystem::path& records,
                 ProgramOptions options = {});

}  // namespace warpfit::cli
