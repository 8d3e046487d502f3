#include <algorithm>
#include <set>

#include "api/documents.hpp"
#include "api/upload.hpp"
#include "base/text.hpp"
#include "http/routes/labels.hpp"
#include "http/routes/paging.hpp"
#include "http/routes/routes.hpp"
#include "protocol/sweep_json.hpp"
#include "store/versions.hpp"

namespace warpfit::http {
namespace {

constexpr const char* sweep_schema = R"({"$ref": "Sweep"})";
constexpr const char* order_schema = R"({"type": "object", "additionalProperties": false,
    "properties": {
    "kernel": {"type": "string", "description": "A registered kernel; or give `upload`"},
    "hash": {"type": "string", "description": "With `kernel`: the start of a version's hash"},
    "upload": {"$ref": "KernelUpload"},
    "draft": {"type": "boolean", "description": "Change nothing that others are served"},
    "priority": {"type": "integer", "minimum": -100, "maximum": 100},
    "device": {"type": "string", "description": "An id or a key; by default the first GPU"},
    "sizes": {"type": "array", "items": {"$ref": "GivenSize"},
        "description": "A text may be a range, such as n=1e3..1e5"},
    "budget": {"type": ["integer", "null"]}, "time_s": {"type": ["number", "null"]},
    "timeout_s": {"type": "number"}, "strategy": {"enum": ["guided", "random", "exhaustive"]},
    "objective": {"enum": ["time", "energy"]}, "counters": {"type": "boolean"},
    "retry_failed": {"type": "boolean"},
    "seed": {"type": ["integer", "null"]}, "cache": {"enum": ["warm", "cold", null]},
    "timer": {"enum": ["cupti", "events", null]}}})";

Json sweep_json(const Services& services, const QueuedSweep& sweep) {
    Json json = sweep;
    json["progress"] = or_null(services.queue.progress(sweep));
    return json;
}

Response order_sweep(const Services& services, const Request& request) {
    const Field fields = Field::parse_request(request.body);
    QueuedSweep wanted{
        .request = read_sweep_request(fields, {"kernel", "hash", "upload", "draft", "priority"}),
        .priority = fields.integer_at("priority", -100, 100).value_or(0),
        .draft = fields.boolean_at("draft"),
        .label = label_of(request)};
    const Field* upload = fields.find("upload");
    if ((upload != nullptr) == (fields.find("kernel") != nullptr)) {
        fields.refuse("kernel", "give either a registered kernel's name or an upload");
    }
    const std::string version = fields.string_at("hash").value_or("");
    if (upload != nullptr && !version.empty()) {
        fields.refuse("hash", "it picks a version of a registered kernel, not of an upload");
    }
    const Spec spec = upload != nullptr ? read_upload(*upload)
                                        : spec_of_version(*services.stores.lease(),
                                                          fields.at("kernel").string(), version);
    wanted.hash = upload != nullptr || !version.empty() ? spec.hash : "";
    services.queue.devices();  // Waited for here, so that no connection is held meanwhile.
    try {
        const QueuedSweep sweep = services.queue.submit(*services.stores.lease(), spec,
                                                        upload != nullptr, std::move(wanted));
        Response response = json_response(sweep_json(services, sweep), 202);
        response.headers["Location"] = fmt::format("/v1/sweeps/{}", sweep.id);
        return response;
    } catch (const QueueFull& full) {
        throw Refusal(429, full.what());
    }
}

/// The latest first. `states` has commas between; if it is empty, any state will do.
std::vector<QueuedSweep> sweeps_in(Store& store, std::string_view states, std::int64_t before,
                                   std::int64_t limit) {
    if (states.empty()) {
        return list_sweeps(store, before, limit);
    }
    std::set<SweepState> wanted;
    for (const std::string_view name : split(states, ',')) {
        wanted.insert(parse_sweep_state(name));
    }
    const Transaction one_moment(store, Transaction::read);
    std::vector<QueuedSweep> sweeps;
    for (const SweepState state : wanted) {
        std::ranges::move(list_sweeps(store, before, limit, state), std::back_inserter(sweeps));
    }
    std::ranges::sort(sweeps, std::greater(), &QueuedSweep::id);
    sweeps.resize(std::min<std::size_t>(sweeps.size(), limit));
    return sweeps;
}

Response show_sweeps(const Services& services, const Request& request) {
    const std::int64_t limit = page_limit(request);
    const std::string states = request.parameter("state").value_or("");
    const std::int64_t before = request.integer("after", 0, INT64_MAX).value_or(INT64_MAX);
    Json sweeps = Json::array();
    for (const QueuedSweep& sweep :
         sweeps_in(*services.stores.lease(), states, before, limit + 1)) {
        sweeps.push_back(sweep_json(services, sweep));
    }
    return page_response("sweeps", std::move(sweeps), limit, "id");
}

Response show_sweep(const Services& services, const Request& request) {
    return json_response(
        sweep_json(services, find_sweep(*services.stores.lease(), request.id("id"))));
}

Response cancel_sweep(const Services& services, const Request& request) {
    const Label label = label_of(request);
    const QueuedSweep sweep = services.queue.cancel(*services.stores.lease(), request.id("id"));
    log_change(fmt::format("sweep {} is to be cancelled", sweep.id), label);
    return json_response(sweep_json(services, sweep));
}

Response show_result(const Services& services, const Request& request) {
    const StorePool::Lease store = services.stores.lease();
    const QueuedSweep sweep = find_sweep(*store, request.id("id"));
    std::optional<std::string> result = sweep_result(*store, sweep.id);
    if (!result) {
        throw NotFound(
            fmt::format("sweep {} is {} and has no result here; its kernel's report "
                        "holds any trials",
                        sweep.id, to_string(sweep.state)));
    }
    return {.body = std::move(*result)};
}

}  // namespace

void add_sweep_routes(Routes& routes, const Services& services) {
    routes.push_back({.method = "POST",
                      .path = "/v1/sweeps",
                      .summary = "Queue a sweep; a higher priority starts sooner",
                      .request_schema = order_schema,
                      .max_body_bytes = max_upload_bytes,
                      .status = 202,
                      .response_schema = sweep_schema,
                      .handle = services.bind(order_sweep)});
    routes.push_back({.method = "GET",
                      .path = "/v1/sweeps",
                      .permission = Permission::read,
                      .summary = "Sweeps, the latest first",
                      .query = {{"after", "The last page's `next`", "integer"},
                                limit_parameter(),
                                {"state", "Only those in these states, with commas between"}},
                      .response_schema = page_schema("sweeps", "Sweep"),
                      .handle = services.bind(show_sweeps)});
    routes.push_back({.method = "GET",
                      .path = "/v1/sweeps/{id}",
                      .permission = Permission::read,
                      .summary = "A sweep's state and progress",
                      .response_schema = sweep_schema,
                      .handle = services.bind(show_sweep)});
    routes.push_back({.method = "DELETE",
                      .path = "/v1/sweeps/{id}",
                      .summary = "Cancel a sweep; its finished trials are kept",
                      .response_schema = sweep_schema,
                      .handle = services.bind(cancel_sweep)});
    routes.push_back(
        {.method = "GET",
         .path = "/v1/sweeps/{id}/result",
         .permission = Permission::read,
         .summary = "What `warpfit tune --json` prints; kept for the latest 100 sweeps",
         .response_schema = R"({"$ref": "SweepResult"})",
         .handle = services.bind(show_result)});
}

}  // namespace warpfit::http
