#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "draft/tokens.hpp"

namespace warpfit::draft {

/// A source's tokens, with its own headers included, conditions decided and macros expanded.
///
/// NVRTC, hiprtc and OpenCL have no way to show their preprocessor's output. The result only feeds
/// guesses, so mistakes in the source are skipped, and left for the compiler to report.
/// Of the compiler's `options`, it reads `-DNAME[=VALUE]`, `-UNAME` and `-IFOLDER`. Throws
/// InputError if the source cannot be read or grows past eight million tokens.
std::vector<Token> preprocess(const std::filesystem::path& source,
                              const std::vector<std::string>& options);

}  // namespace warpfit::draft
