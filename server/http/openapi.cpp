#include "http/openapi.hpp"

#include "base/text.hpp"
#include "base/version.hpp"
#include "http/listener.hpp"

namespace warpfit::http {
namespace {

void expand_references(Json& schema) {
    for (const auto& [key, member] : schema.items()) {
        if (key == "$ref") {
            member = "#/components/schemas/" + member.get<std::string>();
        } else if (member.is_structured()) {
            expand_references(member);
        }
    }
}

Json read_schema(std::string_view text) {
    Json schema = Json::parse(text);
    expand_references(schema);
    return schema;
}

Json content(const std::string& type, const std::string& schema) {
    return {{type, {{"schema", read_schema(schema)}}}};
}

Json parameters(const Route& route) {
    Json list = Json::array();
    for (const std::string_view segment : split(route.path, '/')) {
        if (segment.starts_with('{')) {
            list.push_back({{"name", segment.substr(1, segment.size() - 2)},
                            {"in", "path"},
                            {"required", true},
                            {"schema", {{"type", "string"}}}});
        }
    }
    for (const QueryParameter& parameter : route.query) {
        list.push_back({{"name", parameter.name},
                        {"in", "query"},
                        {"description", parameter.description},
                        {"required", parameter.required},
                        {"schema", {{"type", parameter.type}}}});
    }
    if (route.permission == Permission::write) {
        list.push_back({{"name", "Warpfit-Label"},
                        {"in", "header"},
                        {"content", content("application/json", R"({"$ref": "Label"})")}});
    }
    return list;
}

Json security(Permission permission) {
    switch (permission) {
        case Permission::anyone:
            return Json::array();
        case Permission::read:
            return Json::parse(R"([{}, {"read_token": []}, {"token": []}])");
        default:
            return Json::parse(R"([{"token": []}])");
    }
}

Json operation(const Route& route) {
    Json json = {{"summary", route.summary},
                 {"parameters", parameters(route)},
                 {"security", security(route.permission)}};
    json["responses"][std::to_string(route.status)] = {
        {"description", status_text(route.status)},
        {"content", content(route.response_type, route.response_schema)}};
    json["responses"]["default"] = {
        {"description", "What went wrong"},
        {"content", content("application/problem+json", R"({"$ref": "Problem"})")}};
    if (!route.request_schema.empty()) {
        json["requestBody"] = {
            {"required", true},
            {"description", "At most " + std::to_string(route.max_body_bytes) + " bytes"},
            {"content", content("application/json", route.request_schema)}};
    }
    if (!route.file_type.empty()) {
        json["requestBody"]["content"][route.file_type] = Json::object();
    }
    return json;
}

Json describe(const Routes& routes) {
    Json document = Json::parse(R"({
        "openapi": "3.1.0",
        "info": {"title": "warpfit", "summary": "Tunes GPU kernels and serves their launch plans."},
        "components": {"securitySchemes": {
            "token": {"type": "http", "scheme": "bearer", "description": "Reads and writes."},
            "read_token": {"type": "http", "scheme": "bearer",
                           "description": "Reads, which need no token on loopback."}}}})");
    document["info"]["version"] = version();
    document["components"]["schemas"] = read_schema(shared_schemas());
    for (const Route& route : routes) {
        document["paths"][route.path][lower_case(route.method)] = operation(route);
    }
    return document;
}

}  // namespace

void add_openapi_route(Routes& routes) {
    routes.push_back({.method = "GET",
                      .path = "/v1/openapi.json",
                      .permission = Permission::anyone,
                      .summary = "This description"});
    routes.back().handle = [response = json_response(describe(routes))](const Request&) {
        return response;
    };
}

}  // namespace warpfit::http
