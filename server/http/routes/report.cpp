#include "report/report.hpp"
#include "http/routes/routes.hpp"
#include "report/overview.hpp"
#include "web/page.hpp"

namespace warpfit::http {
namespace {

Response show_report(const Services& services, const Request& request) {
    const ReportQuery query{.kernel = request.parts.at("name"),
                            .series = request.integer("series", 1, INT64_MAX),
                            .device = request.parameter("device").value_or(""),
                            .size = parse_size(request.parameter("size").value_or("")),
                            .version = request.parameter("version").value_or("")};
    return json_response(report_document(*services.stores.lease(), query));
}

Response show_overview(const Services& services, const Request&) {
    return json_response(overview_document(*services.stores.lease()));
}

}  // namespace

void add_report_routes(Routes& routes, const Services& services) {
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
                      .handle = services.bind(show_overview)});
    routes.push_back(
        {.method = "GET",
         .path = "/v1/kernels/{name}/report",
         .permission = Permission::read,
         .summary = "A kernel's series of trials, and the analysis of one",
         .query = {{"series", "The id of the series to analyse", "integer"},
                   {"device", "A device's key or id"},
                   {"size", "Some or all axes, such as nx=1024"},
                   {"version", "The start of a kernel hash"}},
         .response_schema = R"({"type": "object", "required": ["series", "analysis"]})",
         .handle = services.bind(show_report)});
}

}  // namespace warpfit::http
