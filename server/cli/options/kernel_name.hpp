#pragma once

#include <filesystem>
#include <string>

#include "command.hpp"

namespace warpfit::cli {

/// A kernel, and perhaps one of its versions, as a command line names it.
struct KernelName {
    std::string name;
    std::string version;                 ///< The start of a hash; empty for the current version.
    std::filesystem::path folder = ".";  ///< The spec's, if a path named it.
};

/// Reads `NAME`, `NAME@HASH`, or a spec's path, which holds a `/` or names a JSON file. `hash` is
/// the value of --hash. Throws InputError.
KernelName parse_kernel_name(const std::string& text, const std::string& hash = "");

/// The positional argument NAME, and --hash.
Option name_option(std::string& name);
Option hash_option(std::string& hash);
/// --note, for the label of a change.
Option note_option(std::string& note);

/// The folder of the spec at this path.
std::filesystem::path spec_folder(const std::string& path);

}  // namespace warpfit::cli
