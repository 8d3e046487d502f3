#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpfit::draft {

struct ProjectOptions {
    /// Those that a spec takes, one word each, with absolute folders.
    std::vector<std::string> options;
    /// Sentences for the user, such as on options that were left out and may change the code.
    std::vector<std::string> notes;
};

/// How a project compiles `source`, by the compile_commands.json in the folder `build`. For a file
/// that is not listed, such as a header, the nearest listed file of its language stands in. Throws
/// InputError.
ProjectOptions read_compile_commands(const std::filesystem::path& build,
                                     const std::filesystem::path& source);

}  // namespace warpfit::draft
