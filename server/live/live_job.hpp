#pragma once

#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "core/config.hpp"
#include "core/launch.hpp"
#include "ptx/kernel.hpp"

namespace warpfit {

/// How to run a user's program once more, as it ran the first time.
struct ProgramRun {
    std::vector<std::string> command;
    std::string folder;
    std::string input_file;                        ///< What it reads as its standard input.
    std::map<std::string, std::string> variables;  ///< Added to the environment.
};

/// Runs it in the current folder with its output discarded, and returns its exit status. `stop` is
/// as in ProgramOptions.
int run_quietly(const ProgramRun& program, const std::stop_token& stop = {});

/// One launch of a program's kernel, to be tuned inside the running program. Every worker of the
/// sweep reads it from a file, which lasts only as long as the sweep.
struct LiveJob {
    ProgramRun program;
    std::string symbol;
    std::string ptx;             ///< The module that defines the kernel.
    Launch launch;               ///< The program is stopped at the first launch of this shape.
    ptx::NamedValues constants;  ///< What never varied in the profile, as a variant would fix it.
    double tolerance = 0;
    bool uses_doubles = false;
};

void write_live_job(const std::filesystem::path& file, const LiveJob& job);
LiveJob read_live_job(const std::filesystem::path& file);

ptx::Kernel analyse_kernel(const LiveJob& job);

ptx::Extent extent_of(const Dim3& dimensions);
Dim3 dimensions_of(const ptx::Extent& extent);

}  // namespace warpfit
