#include "core/config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

template <class Map>
std::string join_assignments(const Map& values) {
    std::string text;
    for (const auto& [name, value] : values) {
        text += (text.empty() ? "" : ",") + name + "=" + to_string(Scalar(value));
    }
    return text;
}

template <class Number>
bool reads_as(std::string_view text, Number& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

Scalar parse_scalar(std::string_view text) {
    if (std::int64_t whole = 0; reads_as(text, whole)) {
        return whole;
    }
    if (double real = 0; reads_as(text, real) && std::isfinite(real)) {
        return real;
    }
    return std::string(text);
}

Config parse_assignments(std::string_view what, std::string_view text) {
    Config values;
    if (trim(text).empty()) {
        return values;
    }
    for (const std::string_view part : split(text, ',')) {
        const auto equals = part.find('=');
        const std::string name(trim(part.substr(0, equals)));
        if (equals == std::string_view::npos || name.empty()) {
            throw InputError(
                fmt::format("{} \"{}\": write NAME=VALUE, with commas between", what, text));
        }
        if (!values.emplace(name, parse_scalar(trim(part.substr(equals + 1)))).second) {
            throw InputError(fmt::format("{} \"{}\": {} is given twice", what, text, name));
        }
    }
    return values;
}

}  // namespace

std::string to_string(const Config& config) { return join_assignments(config); }

std::string to_string(const Size& size) { return join_assignments(size); }

std::string describe_size(const Size& size) {
    return size.empty() ? "its only size" : to_string(size);
}

Config parse_config(std::string_view text) { return parse_assignments("config", text); }

Size parse_size(std::string_view text) {
    constexpr std::int64_t max_extent = std::int64_t{1} << 62;
    Size size;
    for (const auto& [axis, value] : parse_assignments("size", text)) {
        std::int64_t extent = 0;
        if (const auto* whole = std::get_if<std::int64_t>(&value)) {
            extent = *whole;
        } else if (const auto* real = std::get_if<double>(&value);
                   real != nullptr && *real == std::floor(*real) && std::abs(*real) <= 0x1p62) {
            extent = static_cast<std::int64_t>(*real);
        }
        if (extent < 1 || extent > max_extent) {
            throw InputError(
                fmt::format("size \"{}\": {} must be a whole number from 1 to 2^62", text, axis));
        }
        size[axis] = extent;
    }
    return size;
}

Size complete_size(const Size& given, const Size& defaults) {
    Size size = defaults;
    for (const auto& [axis, extent] : given) {
        if (!defaults.contains(axis)) {
            std::vector<std::string> axes;
            axes.reserve(defaults.size());
            for (const auto& known : defaults) {
                axes.push_back(known.first);
            }
            throw InputError(fmt::format("size: unknown axis \"{}\"{}; the kernel has {}", axis,
                                         did_you_mean(axis, axes), fmt::join(axes, ", ")));
        }
        size[axis] = extent;
    }
    return size;
}

}  // namespace warpfit
