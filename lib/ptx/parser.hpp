#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"

namespace warpfit::ptx {

/// What bounds the parser's memory. Its time is linear in the text.
struct ParserLimits {
    std::size_t text_bytes = std::size_t{256} << 20;
    /// Statements, operands, modifiers and qualifiers together. Each takes about 100 bytes.
    std::size_t parts = 16'000'000;
};

/// Checks the syntax and not the meaning, so it also reads instructions that are newer than it is.
/// Throws InputError, which starts with `origin` and names the line.
Module parse_module(std::string_view text, std::string_view origin,
                    const ParserLimits& limits = {});

/// The statements of a function's body, without the braces around them.
std::vector<Statement> parse_statements(std::string_view text);

}  // namespace warpfit::ptx
