#include <fmt/format.h>

#include "base/version.hpp"
#include "http/routes/routes.hpp"
#include "store/upkeep.hpp"

namespace warpfit::http {

namespace {

Response show_devices(const Services& services, const Request&) {
    return json_response({{"devices", services.queue.devices()}});
}

Response show_metrics(const Services& services, const Request&) {
    const StorePool::Lease store = services.stores.lease();
    std::string text = services.metrics.exposition();
    const auto gauge = [&](std::string_view name, std::string_view help, std::int64_t value) {
        text += metric_heading(name, "gauge", help) + fmt::format("{} {}\n", name, value);
    };
    const StoreTotals totals = store_totals(*store);
    gauge("warpfit_kernels", "Kernels in the store", totals.kernels);
    gauge("warpfit_trials", "Trials in the store", totals.trials);
    gauge("warpfit_store_bytes", "The size of the database", totals.bytes);
    text += metric_heading("warpfit_sweeps", "gauge", "Sweeps in the queue and its history");
    for (const auto& [state, count] : count_sweeps(*store)) {
        text += fmt::format("warpfit_sweeps{{state=\"{}\"}} {}\n", to_string(state), count);
    }
    return {.content_type = "text/plain; version=0.0.4", .body = std::move(text)};
}

}  // namespace

void add_status_routes(Routes& routes, const Services& services) {
    routes.push_back({.method = "GET",
                      .path = "/v1/health",
                      .permission = Permission::anyone,
                      .summary = "Whether the daemon answers, and its version",
                      .response_schema = R"({"type": "object", "required": ["status", "version"],
                          "properties": {"status": {"const": "ok"}, "version": {"type": "string"}}})",
                      .handle = [](const Request&) {
                          return json_response({{"status", "ok"}, {"version", version()}});
                      }});
    routes.push_back({.method = "GET",
                      .path = "/metrics",
                      .permission = Permission::read,
                      .summary = "Metrics for Prometheus",
                      .response_schema = R"({"type": "string"})",
                      .response_type = "text/plain",
                      .handle = services.bind(show_metrics)});
    routes.push_back(
        {.method = "GET",
         .path = "/v1/devices",
         .permission = Permission::read,
         .summary = "The devices on which the daemon can sweep, GPUs first",
         .response_schema = R"({"type": "object", "required": ["devices"], "properties": {
                          "devices": {"type": "array", "items": {"$ref": "Device"}}}})",
         .handle = services.bind(show_devices)});
}

}  // namespace warpfit::http
