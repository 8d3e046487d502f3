#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "http/memory_budget.hpp"
#include "http/route.hpp"

namespace warpfit::http {

/// A request's body that has not been read yet.
struct IncomingBody {
    /// From Content-Length. A chunked or compressed body may turn out to be larger.
    std::size_t announced_bytes = 0;
    /// Gives it to `take` in parts. Throws Refusal as soon as it is known to pass `max_bytes`, and
    /// passes on what `take` throws.
    std::function<void(std::size_t max_bytes, const std::function<void(std::string_view)>& take)>
        read;
};

/// Reads a body into memory, once `share` covers what the route needs to answer it. Throws a
/// Refusal with status 503 if other requests hold that memory for too long.
std::string read_into_memory(const IncomingBody& body, const Route& route,
                             MemoryBudget::Share& share);

/// Throws Failure if the file cannot be written.
void read_into_file(const IncomingBody& body, const std::filesystem::path& file);

}  // namespace warpfit::http
