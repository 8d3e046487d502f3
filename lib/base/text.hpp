#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpfit {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
/// The text without a leading UTF-8 byte order mark.
std::string_view without_bom(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// ` (did you mean "by"?)` for the known name nearest to `name`, or nothing if none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& known);

/// The text with control characters other than newline and tab replaced, safe for a terminal.
std::string printable(std::string_view text);

/// Throws InputError, starting with `origin`, if JSON text is nested more than 64 deep. Parsed JSON
/// is copied and printed by recursion, so users' JSON is checked before it is parsed.
void check_json_depth(std::string_view text, std::string_view origin);

[[noreturn]] void throw_unknown_name(std::string_view what, std::string_view name,
                                     std::span<const std::string_view> known);

/// The enumerator whose entry in `names` is `name`, in any letter case. Throws InputError.
template <class Enum>
Enum parse_name(std::string_view what, std::string_view name,
                std::span<const std::string_view> names) {
    const auto found = std::find(names.begin(), names.end(), lower_case(name));
    if (found == names.end()) {
        throw_unknown_name(what, name, names);
    }
    return static_cast<Enum>(found - names.begin());
}

}  // namespace warpfit
