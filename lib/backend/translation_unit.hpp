#pragma once

#include <string>
#include <vector>

#include "backend/compiler.hpp"

namespace warpfit {

/// A kernel's source as one text, which every compiler reads alike.
///
/// The kernel's own headers are written into it, and see the defines. The toolkit's headers do not,
/// so a define named `pad` cannot break them, and those at the top can be precompiled. A define
/// takes the place of the source's own `#define` of that name, unless an `#undef` came first.
struct TranslationUnit {
    std::string preamble;  ///< The toolkit's includes at the top; empty if there are none.
    std::string body;
    std::vector<std::string> options;  ///< The request's, without `-I`.
};

/// Includes that start with `ignored`, if it is not empty, are dropped. Throws InputError if the
/// text grows past 64 MiB.
TranslationUnit translation_unit(const CompileRequest& request, std::string_view ignored = "");

/// The `#define` lines of the request's defines.
std::string definitions_of(const Config& defines);

/// One of the request's files, for a compiler that finds them all in a folder. It treats defines as
/// a TranslationUnit does, and names the kernel's own headers by their paths from this file.
std::string prepared_file(const CompileRequest& request, const std::string& file);

/// `add<float, TILE>` with each define's value in place of its name.
std::string substitute_defines(std::string_view entry, const Config& defines);

}  // namespace warpfit
