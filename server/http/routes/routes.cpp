#include "http/routes/routes.hpp"

#include "http/openapi.hpp"

namespace warpfit::http {

Routes all_routes(const Services& services) {
    Routes routes;
    add_status_routes(routes, services);
    add_change_routes(routes, services);
    add_kernel_routes(routes, services);
    add_sweep_routes(routes, services);
    add_report_routes(routes, services);
    add_profile_routes(routes, services);
    add_merge_routes(routes, services);
    add_calculator_routes(routes);
    add_loop_routes(routes, services);
    add_plan_routes(routes, services);
    add_openapi_route(routes);
    return routes;
}

}  // namespace warpfit::http
