#pragma once

#include <string>
#include <vector>

#include "draft/tokens.hpp"

namespace warpfit::draft {

/// One declared name, such as `rows` in `const float (*rows)[4] = first`.
struct Declaration {
    Tokens specifiers;  ///< `const float`: the type, with its qualifiers.
    int pointers = 0;
    bool is_reference = false;
    bool points_to_array = false;  ///< The `*` is in brackets, so it applies after `lengths`.
    bool is_function = false;      ///< A pointer to one.
    bool is_bit_field = false;
    std::string name;             ///< Empty for a type alone.
    std::vector<Tokens> lengths;  ///< Of arrays, outermost first.
    Tokens initializer;           ///< After `=`, or inside the brackets of a constructor's call.

    bool has(std::string_view specifier) const { return contains(specifiers, specifier); }
};

/// Words such as `const` and `__shared__`, which do not change what a type holds.
bool is_qualifier(std::string_view word);
/// Words such as `unsigned` and `float`.
bool is_fundamental(std::string_view word);

/// What a statement without its semicolon declares; nothing if it has another form.
std::vector<Declaration> read_declarations(Tokens statement);

}  // namespace warpfit::draft
