#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// Drafts a kernel.json from a kernel's source.
namespace warpfit::draft {

struct DraftRequest {
    std::filesystem::path source;  ///< A .cu, .hip or .cl file.
    std::string kernel;            ///< As a spec's `entry`.
    /// For the compiler, one word each, with absolute folders.
    std::vector<std::string> options;
    std::filesystem::path folder;  ///< Where the spec is to lie.
};

/// A choice that the source did not settle, for the user to check.
struct Guess {
    std::string field;  ///< Such as `sizes.n`, or an argument's name.
    std::string text;
};

struct Draft {
    std::string text;  ///< JSON, with one field or argument on each line.
    std::vector<Guess> guesses;
};

/// Compiles the kernel once, for its signature; no GPU is needed. Throws InputError if the source
/// lacks the kernel or does not compile, or if a spec cannot describe a parameter.
Draft draft_spec(const DraftRequest& request);

}  // namespace warpfit::draft
