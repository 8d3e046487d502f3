#pragma once

#include <algorithm>
#include <string_view>

namespace warpfit {

/// Where the string that opens at `at` ends, or the text does.
inline std::size_t closing_quote(std::string_view text, std::size_t at) {
    do {
        at = std::min(text.find('"', at + 1), text.size());
    } while (at < text.size() && (at - text.find_last_not_of('\\', at - 1)) % 2 == 0);
    return at;
}

/// Calls `visit(name, value)` with the undecoded texts of each member of a stored JSON object,
/// which has no white space. A report reads a few members of each of 100,000 records, and this is
/// several times faster than a parser or SQLite's json_extract.
template <class Visit>
void for_each_member(std::string_view object, Visit visit) {
    std::size_t start = 1;
    std::size_t colon = 0;
    int depth = 0;
    for (std::size_t at = 1; at < object.size(); ++at) {
        const char c = object[at];
        if (c == '"') {
            at = closing_quote(object, at);
        } else if (depth == 0 && c == ':') {
            colon = at;
        } else if (depth == 0 && (c == ',' || c == '}') && colon > start) {
            visit(object.substr(start, colon - start), object.substr(colon + 1, at - colon - 1));
            start = at + 1;
        } else if (c == '{' || c == '[') {
            ++depth;
        } else if (c == '}' || c == ']') {
            --depth;
        }
    }
}

}  // namespace warpfit
