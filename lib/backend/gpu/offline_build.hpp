#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "backend/compiler.hpp"
#include "base/process.hpp"

namespace warpfit {

/// The first of these files that can be run; a name without a folder is looked for on PATH.
std::optional<std::string> find_program(const std::vector<std::string>& candidates);

/// Runs a compiler's program. Throws a MachineFault if it was killed, as when memory is short.
ProgramOutput run_compiler(const std::vector<std::string>& words);

/// One compilation by nvcc or hipcc, in a folder below the worker's working folder.
///
/// Both pass their arguments on through a shell, and specs are uploaded. So no text of a spec
/// reaches a command line, other than the options that the spec's reader has found on its list:
/// macros go in a file, and sources and include folders get names of our own.
class OfflineBuild {
public:
    /// Writes the request's files. `prelude` goes before each source.
    OfflineBuild(const CompileRequest& request, const std::string& prelude);
    OfflineBuild(const OfflineBuild&) = delete;
    ~OfflineBuild();

    /// A path for a file of the compiler's, which ends with the build.
    static std::string path_of(const std::string& name);

    /// The file to compile for the request's source, then one for each that is linked with it.
    const std::vector<std::string>& units() const { return units_; }
    /// The file with the request's `-D` and `-U`, for `-imacros`.
    static std::string macro_file() { return path_of("macros.h"); }
    /// The request's other options, and `-I` for each include folder.
    const std::vector<std::string>& options() const { return options_; }

    /// Runs a command unless an earlier one has failed, and adds what it prints to the log.
    void run(const std::vector<std::string>& words);
    /// The variant in the cubin or code object that the commands have written to `file`.
    Compiled result(const std::string& file) const;

private:
    void add_folder(const std::filesystem::path& folder);
    std::string probes() const;
    void name_symbols(Compiled& compiled) const;

    const CompileRequest& request_;
    std::vector<std::string> entries_;  ///< The request's entry, then its further ones.
    std::vector<std::string> units_;
    std::vector<std::string> options_;
    std::string log_;
    bool failed_ = false;
};

}  // namespace warpfit
