#include "api/documents.hpp"
#include "http/routes/paging.hpp"
#include "http/routes/routes.hpp"
#include "profile/ranking.hpp"
#include "profile/wording.hpp"

namespace warpfit::http {
namespace {

constexpr const char* profile_schema = R"({"$ref": "Profile"})";

Response add_profile(const Services& services, const Request& request) {
    const Field fields = request.fields({"command", "records"});
    ProgramLaunches launches;
    for (const Field& record : fields.items_at("records", 4096)) {
        if (!record.is(Field::Kind::string)) {
            fields.refuse("records", "must be the texts that each process wrote");
        }
        add_records(launches, record.string());
    }
    const std::string document = dump_json(profile_document(launches));
    const StorePool::Lease store = services.stores.lease();
    const std::int64_t id = put_profile(*store, fields.at("command").string(), document);
    return json_response(worded_profile(find_profile(*store, id)), 201);
}

Response show_profiles(const Services& services, const Request& request) {
    const std::int64_t limit = page_limit(request);
    const std::int64_t before = request.integer("after", 0, INT64_MAX).value_or(INT64_MAX);
    return page_response("profiles", list_profiles(*services.stores.lease(), before, limit + 1),
                         limit, "id");
}

Response show_profile(const Services& services, const Request& request) {
    return json_response(worded_profile(find_profile(*services.stores.lease(), request.id("id"))));
}

}  // namespace

void add_profile_routes(Routes& routes, const Services& services) {
    routes.push_back(
        {.method = "POST",
         .path = "/v1/profiles",
         .summary = "Rank and store what `warpfit profile` recorded",
         .request_schema = R"({"type": "object", "required": ["command"], "properties": {
                          "command": {"type": "string"},
                          "records": {"type": "array", "items": {"type": "string"}}}})",
         .max_body_bytes = std::size_t{16} << 20,
         .status = 201,
         .response_schema = profile_schema,
         .handle = services.bind(add_profile)});
    routes.push_back({.method = "GET",
                      .path = "/v1/profiles",
                      .permission = Permission::read,
                      .summary = "Profiled programs, the latest first",
                      .query = {{"after", "The last page's `next`", "integer"}, limit_parameter()},
                      .response_schema = page_schema("profiles", "Profile"),
                      .handle = services.bind(show_profiles)});
    routes.push_back({.method = "GET",
                      .path = "/v1/profiles/{id}",
                      .permission = Permission::read,
                      .summary = "A program's kernels, the most worth tuning first",
                      .response_schema = profile_schema,
                      .handle = services.bind(show_profile)});
}

}  // namespace warpfit::http
