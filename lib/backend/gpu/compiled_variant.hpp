#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backend/compiler.hpp"

/// What can be read from a compiler's output, whichever compiler it was.
namespace warpfit {

/// The types in a demangled parameter list, of which `text` is all that follows the opening
/// bracket.
std::vector<std::string> parameter_list(std::string_view text);

/// Completes a variant that has its binary and symbol: its resources, hash and parameters' sizes.
/// Drops it, with the reason in the log, if the symbol is no kernel.
void describe_variant(Compiled& compiled);

/// Drops a variant that uses more registers than the request allows, with the reason in the log.
void enforce_register_limit(const CompileRequest& request, Compiled& compiled);

}  // namespace warpfit
