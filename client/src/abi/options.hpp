#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

/// Reads what C callers pass, and what the environment adds to it.
namespace warpfit::client {

inline std::string text_of(const char* text) { return text != nullptr ? text : ""; }

inline void require(bool condition, const char* message) {
    if (!condition) {
        throw InputError(message);
    }
}

/// A caller built against an older header has a shorter struct, and one built against a newer
/// header a longer one, whose added members must be unset.
template <class Options>
Options read_options(const Options* given) {
    Options options{};
    if (given != nullptr) {
        require(given->struct_size > sizeof(std::size_t) && given->struct_size <= 4096,
                "set struct_size to the size of the options");
        const std::string_view bytes(reinterpret_cast<const char*>(given), given->struct_size);
        require(bytes.find_first_not_of('\0', sizeof options) == std::string_view::npos,
                "an option is set that this version of the library does not have");
        std::memcpy(&options, given, std::min(sizeof options, bytes.size()));
    }
    return options;
}

/// Whether an environment variable is set to anything but `0`, `off` or `false`.
inline bool is_switched_on(const char* variable) {
    const std::string word = lower_case(trim(environment_variable(variable)));
    return !word.empty() && word != "0" && word != "off" && word != "false";
}

}  // namespace warpfit::client
