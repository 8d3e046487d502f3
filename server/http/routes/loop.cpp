#include "http/routes/paging.hpp"
#include "http/routes/routes.hpp"
#include "protocol/loop_json.hpp"
#include "store/loops.hpp"

namespace warpfit::http {
namespace {

constexpr const char* loop_schema = R"({"$ref": "Loop"})";

Json stored_loop_json(const StoredLoop& loop) {
    Json json = loop.record;
    json["id"] = loop.id;
    json["reported_at"] = loop.reported_at;
    return json;
}

Response list_loops(Store& store, const Request& request) {
    const std::int64_t limit = page_limit(request);
    Json loops = Json::array();
    for (const StoredLoop& loop :
         stored_loops(store, request.integer("after", 0, INT64_MAX).value_or(0), limit + 1)) {
        loops.push_back(stored_loop_json(loop));
    }
    return page_response("loops", std::move(loops), limit, "id");
}

Response look_up_loop(Store& store, const Request& request) {
    const auto part = [&](const char* name) { return request.parameter(name).value_or(""); };
    if (const auto loop =
            find_loop(store, {part("device"), part("name"), part("kernel"), part("size")})) {
        return json_response(stored_loop_json(*loop));
    }
    throw NotFound("no application has reported this loop");
}

Response report_loop(Store& store, const Request& request) {
    const LoopRecord record = read_loop_record(request.body);
    if (!record.progress.settled) {
        throw InputError("settled: only a loop that has settled is kept");
    }
    put_loop(store, record);
    return json_response(record);
}

}  // namespace

void add_loop_routes(Routes& routes, const Services& services) {
    const auto with_store = [&stores = services.stores](auto* handle) {
        return
            [&stores, handle](const Request& request) { return handle(*stores.lease(), request); };
    };
    routes.push_back({.method = "GET",
                      .path = "/v1/loops",
                      .permission = Permission::read,
                      .summary = "The shapes on which loops without a spec have settled",
                      .query = {{"after", "The last page's `next`", "integer"}, limit_parameter()},
                      .response_schema = page_schema("loops", "Loop"),
                      .handle = with_store(list_loops)});
    routes.push_back({.method = "GET",
                      .path = "/v1/loop",
                      .permission = Permission::read,
                      .summary = "The shape of one loop, for an application that starts it",
                      .query = {{"device", "A device's key", "string", true},
                                {"name", "As the application gives it", "string", true},
                                {"kernel", "Its kind, rank and resources", "string", true},
                                {"size", "Its size class, such as 4096x512", "string", true}},
                      .response_schema = loop_schema,
                      .handle = with_store(look_up_loop)});
    routes.push_back({.method = "PUT",
                      .path = "/v1/loop",
                      .summary = "Report the shape on which a loop has settled",
                      .request_schema = loop_schema,
                      .max_body_bytes = max_loop_record_bytes,
                      .response_schema = loop_schema,
                      .handle = with_store(report_loop)});
}

}  // namespace warpfit::http
