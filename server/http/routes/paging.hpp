#pragma once

#include <fmt/format.h>

#include "http/route.hpp"

/// Lists come in pages: `{NAME: [...], "next": CURSOR}`, where the cursor is null on the last.
namespace warpfit::http {

inline QueryParameter limit_parameter() {
    return {"limit", "From 1 to 1000; by default 100", "integer"};
}

inline std::int64_t page_limit(const Request& request) {
    return request.integer("limit", 1, 1000).value_or(100);
}

inline std::string page_schema(std::string_view name, std::string_view item) {
    return fmt::format(R"({{"type": "object", "required": ["{0}", "next"], "properties": {{
        "{0}": {{"type": "array", "items": {{"$ref": "{1}"}}}},
        "next": {{"type": ["integer", "string", "null"]}}}}}})",
                       name, item);
}

/// `items` holds one more than `limit` if there is another page. `cursor` is a member of each.
inline Response page_response(const std::string& name, Json items, std::int64_t limit,
                              const std::string& cursor) {
    Json next;
    if (std::ssize(items) > limit) {
        items.erase(items.size() - 1);
        next = items.back().at(cursor);
    }
    return json_response({{name, std::move(items)}, {"next", next}});
}

}  // namespace warpfit::http
