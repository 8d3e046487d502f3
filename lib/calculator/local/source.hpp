#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compile/compile_worker.hpp"
#include "occupancy/advice.hpp"

namespace warpfit::calculator {

struct SourceOptions {
    std::vector<std::string> defines;  ///< `NAME` or `NAME=VALUE`.
    std::vector<std::string> include_folders;
    std::vector<std::string> options;       ///< For the compiler, as in a spec.
    std::vector<std::string> linked_files;  ///< Sources that are compiled separately.

    bool operator==(const SourceOptions&) const = default;
};

/// The language of a source, by its file's name; nothing for any other file.
std::optional<Backend> language_of(const std::filesystem::path& file);

struct MachineCode {
    std::string bytes;
    std::string compiler;
    std::string log;
};

/// Compiles all the kernels of a `.cu` or `.hip` file.
class SourceCompiler {
public:
    SourceCompiler(CompileWorker& worker, std::filesystem::path file, SourceOptions options);

    /// `bounds` replace those of every kernel. Throws InputError with the compiler's log.
    MachineCode compile(const std::string& target, const std::optional<LaunchBounds>& bounds = {});

private:
    CompileWorker& worker_;
    std::filesystem::path file_;
    SourceOptions options_;
    std::map<Backend, CompilerKind> chosen_;  ///< By the first compilation for each vendor.
};

}  // namespace warpfit::calculator
