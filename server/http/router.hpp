#pragma once

#include <string>

#include "http/guard.hpp"
#include "http/request_body.hpp"
#include "http/request_metrics.hpp"
#include "http/route.hpp"

namespace warpfit::http {

/// Takes each request past the guard to its route, and logs and counts it.
class Router {
public:
    Router(Routes routes, Guard guard, RequestMetrics& metrics)
        : routes_(std::move(routes)), guard_(std::move(guard)), metrics_(metrics) {}

    /// Every fault becomes a problem document. The body is read only once the caller is admitted.
    Response answer(Request request, const IncomingBody& body) const;

private:
    Response dispatch(Request& request, const IncomingBody& body, std::string& label) const;
    Response handle(const Route& route, Request& request, const IncomingBody& body) const;

    Routes routes_;
    Guard guard_;
    RequestMetrics& metrics_;
    /// Each fits its largest request. They are apart so that readers cannot lock writers out.
    mutable MemoryBudget readers_memory_{std::size_t{384} << 20};
    mutable MemoryBudget writers_memory_{std::size_t{1408} << 20};
};

}  // namespace warpfit::http
