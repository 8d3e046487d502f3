#pragma once

#include <string>
#include <vector>

#include "http/route.hpp"
#include "http/tokens.hpp"

namespace warpfit::http {

/// Decides who may ask what. Its checks throw Refusal.
struct Guard {
    Tokens tokens;
    bool reads_need_token = false;
    /// In lower case. `localhost` and numeric addresses are always accepted.
    std::vector<std::string> host_names;

    /// A browser lets any site's page send requests to loopback. This refuses a foreign Origin, and
    /// also an unknown Host, which a page sends after pointing its own DNS name at this machine.
    void check_site(const Request& request) const;
    void check_token(const Request& request, Permission needed) const;
};

/// Whether this name or address can be reached from this machine alone.
bool is_loopback(const std::string& host);

}  // namespace warpfit::http
