#include "http/route.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "http/listener.hpp"

namespace warpfit::http {
namespace {

std::optional<std::int64_t> whole_number(std::string_view text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

}  // namespace

std::string Request::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

std::optional<std::string> Request::parameter(const std::string& name) const {
    if (query.count(name) > 1) {
        throw InputError(fmt::format("query: {} is given twice", name));
    }
    const auto found = query.find(name);
    return found == query.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::int64_t> Request::integer(const std::string& name, std::int64_t low,
                                             std::int64_t high) const {
    const auto text = parameter(name);
    const auto value = text ? whole_number(*text) : std::nullopt;
    if (text && (!value || *value < low || *value > high)) {
        throw InputError(
            fmt::format("query: {} must be a whole number from {} to {}", name, low, high));
    }
    return value;
}

bool Request::flag(const std::string& name) const {
    const std::string text = lower_case(parameter(name).value_or("false"));
    if (text != "true" && text != "false") {
        throw InputError(fmt::format("query: {} must be true or false", name));
    }
    return text == "true";
}

std::int64_t Request::id(const std::string& name) const {
    const auto value = whole_number(parts.at(name));
    if (!value) {
        throw NotFound(fmt::format("{} \"{:.100}\": not a number", name, parts.at(name)));
    }
    return *value;
}

Field Request::fields(const std::vector<std::string>& known) const {
    Field object = Field::parse_request(body);
    object.allow_only(known);
    return object;
}

bool Request::has_etag(const std::string& etag) const {
    const std::string offered = header("if-none-match");
    const std::string quoted = '"' + etag + '"';
    return std::ranges::any_of(split(offered, ','), [&](std::string_view tag) {
        tag = trim(tag);
        return tag == "*" || tag.substr(tag.starts_with("W/") ? 2 : 0) == quoted;
    });
}

Response json_response(const Json& json, int status) {
    return {.status = status, .body = dump_json(json) + '\n'};
}

Response problem_response(int status, std::string_view detail) {
    Response response = json_response({{"type", "about:blank"},
                                       {"title", status_text(status)},
                                       {"status", status},
                                       {"detail", detail}},
                                      status);
    response.content_type = "application/problem+json";
    if (status == 401) {
        response.headers["WWW-Authenticate"] = "Bearer";
    }
    return response;
}

}  // namespace warpfit::http
