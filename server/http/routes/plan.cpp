#include <fmt/format.h>

#include <memory>

#include "http/routes/labels.hpp"
#include "http/routes/routes.hpp"
#include "plans/device_choice.hpp"
#include "plans/history.hpp"
#include "plans/plan_cache.hpp"
#include "plans/served_substitutes.hpp"
#include "plans/stored_bundle.hpp"
#include "select/plan_json.hpp"

namespace warpfit::http {
namespace {

constexpr const char* binary_type = "application/octet-stream";
constexpr const char* bundle_schema = R"({"type": "string", "format": "binary"})";

constexpr const char* plan_schema = R"({"type": "object",
    "required": ["match", "config", "grid", "block", "shared_bytes"], "properties": {
    "match": {"enum": ["exact", "nearest", "similar_device", "default"]},
    "reason": {"type": "string"}, "pinned": {"type": "boolean"}, "config": {"$ref": "Config"},
    "grid": {"$ref": "Dim3"}, "block": {"$ref": "Dim3"}, "shared_bytes": {"type": "integer"},
    "cluster": {"$ref": "Dim3"}, "carveout_percent": {"type": "integer"},
    "cooperative": {"type": "boolean"}, "global_size": {"$ref": "Dim3"},
    "local_size": {"$ref": "Dim3"}, "time_us": {"type": ["number", "null"]},
    "kernel": {"type": "string"}, "hash": {"type": "string"}, "device": {"type": "string"},
    "size": {"$ref": "Size"}, "tuned_at": {"type": ["object", "null"]}}})";

constexpr const char* table_schema = R"({"type": "object",
    "required": ["format", "kernel", "hash", "device_key", "formulas", "configs", "sizes"]})";

constexpr const char* pin_schema = R"({"type": "object", "required": ["kernel", "device", "size"],
    "properties": {"kernel": {"type": "string"}, "device": {"type": "string"},
    "size": {"oneOf": [{"$ref": "Size"}, {"type": "null"}]}, "config": {"$ref": "Config"},
    "notes": {"type": "array", "items": {"type": "string"}}}})";

constexpr const char* history_schema = R"({"type": "object",
    "required": ["kernel", "hash", "device", "pins", "events"], "properties": {
    "pins": {"type": "array", "description": "The events of the pins that are in force"},
    "versions": {"type": "array", "description": "Each `hash`, and whether it is a `draft`"},
    "changes": {"type": "array", "items": {"type": "object",
        "required": ["event", "at", "hash", "by"], "properties": {
        "event": {"enum": ["registered", "drafted", "merged", "deleted"]}, "by": {"$ref": "Label"}}}},
    "events": {"type": "array", "items": {"type": "object",
        "required": ["event", "at", "hash", "size", "config"], "properties": {
        "event": {"enum": ["won", "pinned", "unpinned"]}, "by": {"$ref": "Label"},
        "at": {"type": "integer", "description": "Unix seconds"}, "config": {"$ref": "Config"},
        "time_us": {"type": ["number", "null"]}, "default_us": {"type": ["number", "null"]}}}}}})";

QueryParameter device_parameter() {
    return {"device", "A device's key or id; by default, where the kernel was last tuned"};
}

QueryParameter hash_parameter() {
    return {"hash", "The start of a version's hash; by default the current version"};
}

std::vector<QueryParameter> pin_parameters() {
    return {device_parameter(),
            {"size", "Such as nx=1024,ny=768; by default all sizes"},
            hash_parameter()};
}

std::string text_of(const Request& request, const std::string& name) {
    return request.parameter(name).value_or("");
}

/// With the device as the request names it.
PinTarget given_target(const Request& request) {
    const std::string size = text_of(request, "size");
    return {request.parts.at("name"), text_of(request, "device"),
            size.empty() ? std::nullopt : std::optional(parse_size(size)),
            text_of(request, "hash")};
}

PinTarget target_of(Store& store, const Request& request) {
    PinTarget target = given_target(request);
    target.device_key = device_key_for(store, target.kernel, target.device_key, target.version);
    return target;
}

Config config_to_pin(const Request& request) {
    const Field fields = request.fields({"config"});
    const Field* given = fields.find("config");
    if (given == nullptr) {
        return {};
    }
    const auto is_scalar = [](const Field& value) {
        return value.is(Field::Kind::number) || value.is(Field::Kind::string);
    };
    if (!given->is(Field::Kind::object) || !std::ranges::all_of(given->members(), is_scalar)) {
        given->refuse("must be an object of numbers and strings");
    }
    Config config;
    for (const Field& value : given->members()) {
        config[value.key()] = value.scalar();
    }
    return config;
}

Response pin_response(std::string_view what, const Json& pin, const Label& label) {
    log_change(
        fmt::format("{}@{:.8} {} on {}", pin.at("kernel").get<std::string>(),
                    pin.at("hash").get<std::string>(), what, pin.at("device").get<std::string>()),
        label);
    return json_response(pin);
}

void add_lookup_routes(Routes& routes, StorePool& stores) {
    const auto plans_for = [&stores,
                            cache = std::make_shared<PlanCache>()](const Request& request) {
        const StorePool::Lease store = stores.lease();
        const PinTarget target = target_of(*store, request);
        return cache->plans(*store, target.kernel, target.device_key, target.version);
    };
    routes.push_back(
        {.method = "GET",
         .path = "/v1/kernels/{name}/plan",
         .permission = Permission::read,
         .summary = "The launch to use at one size",
         .query = {device_parameter(),
                   {"size", "Such as nx=1024,ny=768; the spec gives the axes that are left out"},
                   {"defines", "Only configs compiled with these, such as ROWS=1"},
                   hash_parameter()},
         .response_schema = plan_schema,
         .handle = [plans_for](const Request& request) {
             return json_response(plan_json(plans_for(request)->selector,
                                            parse_size(text_of(request, "size")),
                                            parse_config(text_of(request, "defines"))));
         }});
    routes.push_back({.method = "GET",
                      .path = "/v1/kernels/{name}/plans",
                      .permission = Permission::read,
                      .summary = "The table from which clients plan any size; it has an ETag",
                      .query = {device_parameter(), hash_parameter()},
                      .response_schema = table_schema,
                      .handle = [plans_for](const Request& request) {
                          const auto plans = plans_for(request);
                          return Response{.body = request.has_etag(plans->etag) ? "" : plans->json,
                                          .etag = plans->etag};
                      }});
}

void add_binary_routes(Routes& routes, StorePool& stores) {
    routes.push_back({.method = "GET",
                      .path = "/v1/kernels/{name}/variants/{hash}",
                      .permission = Permission::read,
                      .summary = "A compiled variant that the table names, as a bundle",
                      .response_schema = bundle_schema,
                      .response_type = binary_type,
                      .handle = [&stores](const Request& request) {
                          const StorePool::Lease store = stores.lease();
                          store->kernel_entry(request.parts.at("name"));
                          const std::optional<Variant> variant =
                              store->variant(request.parts.at("hash"));
                          if (!variant) {
                              throw NotFound("no variant has this hash");
                          }
                          return Response{.content_type = binary_type,
                                          .body = encode_bundle({.variants = {*variant}})};
                      }});
    routes.push_back(
        {.method = "GET",
         .path = "/v1/kernels/{name}/bundle",
         .permission = Permission::read,
         .summary = "Plans and compiled variants, for a client with no daemon",
         .query = {{"device", "A device's key or id; by default all on which it was tuned"},
                   hash_parameter()},
         .response_schema = bundle_schema,
         .response_type = binary_type,
         .handle = [&stores](const Request& request) {
             const StorePool::Lease store = stores.lease();
             const Bundle bundle =
                 stored_bundle(*store, request.parts.at("name"), text_of(request, "device"),
                               text_of(request, "hash"));
             return Response{.content_type = binary_type, .body = encode_bundle(bundle)};
         }});
    routes.push_back({.method = "GET",
                      .path = "/v1/substitutes",
                      .permission = Permission::read,
                      .summary = "The variants of unmodified programs' kernels, for `warpfit run`",
                      .response_schema = bundle_schema,
                      .response_type = binary_type,
                      .handle = [&stores](const Request&) {
                          const StorePool::Lease store = stores.lease();
                          return Response{.content_type = binary_type,
                                          .body = encode_bundle(substitute_bundle(*store))};
                      }});
}

void add_pin_routes(Routes& routes, StorePool& stores) {
    routes.push_back({.method = "PUT",
                      .path = "/v1/kernels/{name}/pin",
                      .summary = "Serve one config; what it leaves out stays as it is served now",
                      .query = pin_parameters(),
                      .request_schema = R"({"type": "object", "additionalProperties": false,
                          "properties": {"config": {"$ref": "Config"}}})",
                      .response_schema = pin_schema,
                      .handle = [&stores](const Request& request) {
                          const Config config = config_to_pin(request);
                          const StorePool::Lease store = stores.lease();
                          const Label label = label_of(request);
                          return pin_response(
                              "is pinned",
                              pin_config(*store, target_of(*store, request), config, label), label);
                      }});
    routes.push_back({.method = "DELETE",
                      .path = "/v1/kernels/{name}/pin",
                      .summary = "End a pin",
                      .query = pin_parameters(),
                      .response_schema = pin_schema,
                      .handle = [&stores](const Request& request) {
                          const StorePool::Lease store = stores.lease();
                          const Label label = label_of(request);
                          return pin_response(
                              "is unpinned",
                              unpin_config(*store, target_of(*store, request), label), label);
                      }});
    routes.push_back({.method = "GET",
                      .path = "/v1/kernels/{name}/history",
                      .permission = Permission::read,
                      .summary = "Winners, pins and changes of version, the latest first",
                      .query = pin_parameters(),
                      .response_schema = history_schema,
                      .handle = [&stores](const Request& request) {
                          const StorePool::Lease store = stores.lease();
                          return json_response(history_json(*store, given_target(request)));
                      }});
}

}  // namespace

void add_plan_routes(Routes& routes, const Services& services) {
    add_lookup_routes(routes, services.stores);
    add_binary_routes(routes, services.stores);
    add_pin_routes(routes, services.stores);
}

}  // namespace warpfit::http
