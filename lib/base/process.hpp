#pragma once

#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace warpfit {

struct ProgramOptions {
    std::map<std::string, std::string> variables;  ///< Added to our environment.
    int input = -1;                                ///< Its standard input, if not ours.
    int output = -1;                               ///< Its standard output, if not ours.
    int errors = -1;                               ///< Its standard error, if not ours.
    /// If a stop is possible, it runs in a process group of its own, which the stop kills.
    std::stop_token stop;
};

/// Runs a program from PATH, with no shell, and returns its exit status, or 128 plus the signal
/// that ended it. Throws NotFound if it cannot be started.
int run_program(const std::vector<std::string>& words, const ProgramOptions& options = {});

struct ProgramOutput {
    int status = 0;
    std::string output;
    std::string errors;
};

ProgramOutput output_of(const std::vector<std::string>& words);

/// A new folder, for its owner alone, that is deleted with this object.
class TemporaryFolder {
public:
    explicit TemporaryFolder(
        const std::filesystem::path& parent = std::filesystem::temp_directory_path());
    TemporaryFolder(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace warpfit
