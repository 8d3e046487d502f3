#include "protocol/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_size_text = 1000;

std::optional<std::int64_t> whole_number(const Json& json) {
    if (json.is_number_float()) {
        const double real = json;
        const bool whole = real == std::floor(real) && std::abs(real) < 0x1p63;
        return whole ? std::optional(static_cast<std::int64_t>(real)) : std::nullopt;
    }
    const bool fits = json.is_number_unsigned() ? json.get<std::uint64_t>() <= INT64_MAX
                                                : json.is_number_integer();
    return fits ? std::optional(json.get<std::int64_t>()) : std::nullopt;
}

}  // namespace

Fields::Fields(const Json& object, std::string path, const std::vector<std::string>& known)
    : object_(object), path_(std::move(path)) {
    if (!object.is_object()) {
        throw InputError(
            fmt::format("{}: must be a JSON object", path_.empty() ? "the request" : path_));
    }
    for (const auto& [name, value] : object.items()) {
        if (std::ranges::find(known, name) == known.end()) {
            const std::string shown = name.substr(0, 100);
            refuse(shown, "unknown field" + did_you_mean(shown, known));
        }
    }
}

const Json* Fields::find(const std::string& name) const {
    const auto found = object_.find(name);
    return found == object_.end() || found->is_null() ? nullptr : &*found;
}

const Json& Fields::require(const std::string& name) const {
    const Json* member = find(name);
    if (member == nullptr) {
        refuse(name, "this field is required");
    }
    return *member;
}

std::optional<std::string> Fields::text(const std::string& name) const {
    return find(name) == nullptr ? std::nullopt : std::optional(required_text(name));
}

std::string Fields::required_text(const std::string& name) const {
    const Json& member = require(name);
    if (!member.is_string()) {
        refuse(name, "must be a string");
    }
    return member;
}

std::optional<double> Fields::real(const std::string& name) const {
    const Json* member = find(name);
    if (member != nullptr && !member->is_number()) {
        refuse(name, "must be a number");
    }
    return member == nullptr ? std::nullopt : std::optional(member->get<double>());
}

std::optional<std::int64_t> Fields::integer(const std::string& name, std::int64_t low,
                                            std::int64_t high) const {
    const Json* member = find(name);
    if (member == nullptr) {
        return std::nullopt;
    }
    const auto value = whole_number(*member);
    if (!value) {
        refuse(name, "must be a whole number");
    }
    if (*value < low || *value > high) {
        refuse(name, fmt::format("must be from {} to {}", low, high));
    }
    return value;
}

const Json& Fields::list(const std::string& name, std::size_t max_items) const {
    static const Json none = Json::array();
    const Json* member = find(name);
    if (member != nullptr && (!member->is_array() || member->size() > max_items)) {
        refuse(name, fmt::format("must be a list of at most {} items", max_items));
    }
    return member == nullptr ? none : *member;
}

std::string Fields::path_of(const std::string& name) const {
    return path_.empty() ? name : path_ + "." + name;
}

void Fields::refuse(const std::string& name, std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", path_of(name), cause));
}

Size read_size(const Json& json, const std::string& path) {
    try {
        if (!json.is_string() && !json.is_object()) {
            throw InputError(R"(write a size as {"nx": 1024, "ny": 768})");
        }
        std::string text = json.is_string() ? json.get<std::string>() : "";
        if (json.is_object()) {
            for (const auto& [axis, extent] : json.items()) {
                if (axis.find_first_of(",=") != std::string::npos) {
                    throw InputError("an axis has no comma or equals sign in its name");
                }
                text += fmt::format("{}{}={}", text.empty() ? "" : ",", axis, dump_json(extent));
            }
        }
        if (text.size() > max_size_text) {
            throw InputError(fmt::format("a size is at most {} characters long", max_size_text));
        }
        return parse_size(text);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", path, error.what()));
    }
}

}  // namespace warpfit
