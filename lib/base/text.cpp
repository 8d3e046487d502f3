#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <numeric>
#include <utility>

#include "base/error.hpp"

namespace warpfit {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return result;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blank = " \t\r\n";
    const auto first = text.find_first_not_of(blank);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string_view without_bom(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos;
         end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& known) {
    const std::string wanted = lower_case(name.substr(0, 128));
    std::size_t least = std::max<std::size_t>(wanted.size() > 3 ? 2 : 1, wanted.size() / 2) + 1;
    const std::string* nearest = nullptr;
    for (const std::string& candidate : known) {
        const std::size_t distance = edit_distance(wanted, lower_case(candidate));
        if (distance < least) {
            least = distance;
            nearest = &candidate;
        }
    }
    return nearest != nullptr ? fmt::format(" (did you mean \"{}\"?)", *nearest) : "";
}

std::string printable(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        if (std::iscntrl(static_cast<unsigned char>(letter)) && letter != '\n' && letter != '\t') {
            letter = '?';
        }
    }
    return result;
}

void check_json_depth(std::string_view text, std::string_view origin) {
    constexpr int max_depth = 64;
    int depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (in_string) {
            at += letter == '\\' ? 1 : 0;
            in_string = letter != '"';
        } else if (letter == '"') {
            in_string = true;
        } else if (letter == ']' || letter == '}') {
            --depth;
        } else if ((letter == '[' || letter == '{') && ++depth > max_depth) {
            throw InputError(
                fmt::format("{}: the JSON is nested more than {} deep", origin, max_depth));
        }
    }
}

void throw_unknown_name(std::string_view what, std::string_view name,
                        std::span<const std::string_view> known) {
    throw InputError(
        fmt::format("unknown {} \"{}\"{}; use one of {}", what, name.substr(0, 128),
                    did_you_mean(name, std::vector<std::string>(known.begin(), known.end())),
                    fmt::join(known, ", ")));
}

}  // namespace warpfit
