#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/file_tree.hpp"

namespace warpfit {

/// A file that a source asks the compiler for.
struct Include {
    std::string name;  ///< Empty where a macro gives it, which only a local spec may do.
    bool quoted = false;
    /// It is `#include "name"` on a line of its own, and in no comment. The back ends resolve such
    /// a name themselves, so the compiler never searches for it.
    bool plain = false;
};

/// What a text names in `#include`, `__has_include` and their kin. Conditions are not evaluated,
/// and doubt counts as a directive. For an upload, throws InputError if a file cannot be told.
std::vector<Include> find_includes(std::string_view text, Trust trust = Trust::uploaded);

/// The paths of the project's files that `sources` include, directly or not. Other names are left
/// for the compiler's own folders. `options` may define the macros that name a file. For an upload,
/// throws InputError for a name that could reach beyond both.
std::vector<std::string> gather_headers(FileTree& tree, const std::vector<std::string>& sources,
                                        const std::vector<std::string>& include_folders,
                                        const std::vector<std::string>& options);

/// Whether an absolute path lies among the headers of the operating system, CUDA or ROCm.
bool is_system_path(const std::filesystem::path& path);

}  // namespace warpfit
