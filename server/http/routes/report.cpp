#include "report/report.hpp"
#include "http/routes/routes.hpp"
#include "plans/plan_source.hpp"
#include "report/overview.hpp"
#include "report/sweep_outcome.hpp"
#include "web/page.hpp"

namespace warpfit::http {
namespace {

Response show_report(Store& store, PlanCache& plans, const Request& request) {
    const ReportQuery query{.kernel = request.parts.at("name"),
                            .series = request.integer("series", 1, INT64_MAX),
                            .device = request.parameter("device").value_or(""),
                            .size = parse_size(request.parameter("size").value_or("")),
                            .version = request.parameter("version").value_or(""),
                            .sweep = request.integer("sweep", 1, INT64_MAX)};
    return json_response(report_document(store, query, plan_source(plans, store)));
}

Response show_overview(Store& store, PlanCache& plans, const Request&) {
    return json_response(overview_document(store, plan_source(plans, store)));
}

Response show_sweep_outcome(const Services& services, const Request& request) {
    return json_response(sweep_outcome(*services.stores.lease(), request.id("id")));
}

}  // namespace

void add_report_routes(Routes& routes, const Services& services) {
    const auto with_plans = [&stores = services.stores,
                             plans = std::make_shared<PlanCache>()](auto handle) {
        return [&stores, plans, handle](const Request& request) {
            return handle(*stores.lease(), *plans, request);
        };
    };
    routes.push_back({.method = "GET",
                      .path = "/",
                      .permission = Permission::anyone,
                      .summary = "The web app",
                      .response_schema = R"({"type": "string"})",
                      .response_type = "text/html",
                      .handle = [](const Request&) {
                          return Response{
                              .content_type = "text/html; charset=utf-8",
                              .body = web::app_page(),
                              .headers = {{"Content-Security-Policy", web::app_policy()}}};
                      }});
    routes.push_back({.method = "GET",
                      .path = "/v1/overview",
                      .permission = Permission::read,
                      .summary = "Every kernel's gains, sizes and missed sizes, by device",
                      .response_schema = R"({"type": "object", "required": ["kernels"]})",
                      .handle = with_plans(show_overview)});
    routes.push_back(
        {.method = "GET",
         .path = "/v1/kernels/{name}/report",
         .permission = Permission::read,
         .summary = "A kernel's series of trials, and the analysis of one",
         .query = {{"series", "The id of the series to analyse", "integer"},
                   {"device", "A device's key or id"},
                   {"size", "Some or all axes, such as nx=1024"},
                   {"version", "The start of a kernel hash"},
                   {"sweep", "The id of a sweep, whose series is preferred", "integer"}},
         .response_schema = R"({"type": "object", "required": ["series", "analysis"]})",
         .handle = with_plans(show_report)});
    routes.push_back(
        {.method = "GET",
         .path = "/v1/sweeps/{id}/outcome",
         .permission = Permission::read,
         .summary = "An ended sweep's notes and series; kept for the latest 100 sweeps",
         .response_schema = R"({"type": "object", "required": ["kept", "notes", "series"]})",
         .handle = services.bind(show_sweep_outcome)});
}

}  // namespace warpfit::http
