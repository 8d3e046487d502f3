#pragma once

#include "http/request_metrics.hpp"
#include "http/route.hpp"
#include "http/store_pool.hpp"
#include "queue/sweep_queue.hpp"

namespace warpfit::http {

/// What handlers work with. It outlives the routes.
struct Services {
    StorePool& stores;
    SweepQueue& queue;
    const RequestMetrics& metrics;

    std::function<Response(const Request&)> bind(Response (*handle)(const Services&,
                                                                    const Request&)) const {
        return [this, handle](const Request& request) { return handle(*this, request); };
    }
};

/// Every route of the daemon.
Routes all_routes(const Services& services);

// Each group has a file of its own.
void add_calculator_routes(Routes& routes);
void add_status_routes(Routes& routes, const Services& services);
void add_change_routes(Routes& routes, const Services& services);
void add_kernel_routes(Routes& routes, const Services& services);
void add_sweep_routes(Routes& routes, const Services& services);
void add_report_routes(Routes& routes, const Services& services);
void add_profile_routes(Routes& routes, const Services& services);
void add_merge_routes(Routes& routes, const Services& services);
void add_loop_routes(Routes& routes, const Services& services);
void add_plan_routes(Routes& routes, const Services& services);

}  // namespace warpfit::http
