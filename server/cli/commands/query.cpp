#include <fmt/format.h>

#include "options/open_store.hpp"
#include "options/plan_target.hpp"
#include "plans/plan_cache.hpp"
#include "remote.hpp"
#include "select/plan_json.hpp"
#include "text/table.hpp"
#include "transport/http_client.hpp"

namespace warpfit::cli {
namespace {

std::string describe(const Json& plan) {
    const Launch launch = plan;
    std::vector<std::vector<std::string>> rows = {
        {plan.at("kernel"), fmt::format("{} on {}", to_string(plan.at("size").get<Size>()),
                                        plan.at("device").get<std::string>())},
        {"config", to_string(plan.at("config").get<Config>())},
        {"grid", to_string(launch.grid)},
        {"block", to_string(launch.block)},
        {"shared bytes", std::to_string(launch.shared_bytes)}};
    const auto add_if = [&](bool shown, const char* name, const std::string& text) {
        if (shown) {
            rows.push_back({name, text});
        }
    };
    const bool opencl = plan.at("device").get<std::string>().starts_with("opencl/");
    add_if(opencl, "global size", to_string(plan.at("global_size").get<Dim3>()));
    add_if(launch.cluster.volume() > 1, "cluster", to_string(launch.cluster));
    add_if(launch.carveout_percent >= 0, "carve-out", fmt::format("{}%", launch.carveout_percent));
    add_if(launch.cooperative, "cooperative", "yes");
    if (!plan.at("time_us").is_null()) {
        rows.push_back({"time", format_time(plan.at("time_us"))});
    }
    rows.push_back({"match", plan.at("reason")});
    return format_table(rows);
}

class QueryCommand : public Command {
public:
    Usage usage() override {
        return {"query", "Show the launch that is served for a kernel at a size",
                "warpfit query stencil --size nx=1920,ny=1080\n"
                "warpfit query stencil --defines ROWS=1 --server localhost:7878",
                target_.options("The spec gives the axes that are left out",
                                {{"--defines", &defines_, "Only configs compiled with these",
                                  "NAME=VALUE,..."}})};
    }

    int run(const Globals& globals) override {
        const Json plan = globals.server.empty() ? from_store(globals) : from_daemon(globals);
        fmt::print("{}", globals.json ? dump_json(plan) + '\n' : describe(plan));
        return 0;
    }

private:
    Json from_store(const Globals& globals) {
        Store store = open_store(globals);
        const PinTarget target = target_.resolve(store);
        const auto plans =
            PlanCache().plans(store, target.kernel, target.device_key, target.version);
        return plan_json(plans->selector, target.size.value_or(Size()), parse_config(defines_));
    }

    Json from_daemon(const Globals& globals) {
        return call_daemon(globals, "GET",
                           fmt::format("{}&defines={}", target_.url("plan"), url_encode(defines_)));
    }

    PlanTarget target_;
    std::string defines_;
};

const Registration<QueryCommand> query_registration;

}  // namespace
}  // namespace warpfit::cli
