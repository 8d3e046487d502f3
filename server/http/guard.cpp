#include "http/guard.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "base/text.hpp"

namespace warpfit::http {
namespace {

bool is_address(int family, const std::string& text) {
    in6_addr room{};
    return inet_pton(family, text.c_str(), &room) == 1;
}

std::string without_port(const std::string& authority) {
    return authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                      : authority.substr(0, authority.find(':'));
}

bool same_secret(std::string_view given, std::string_view secret) {
    return given.size() == secret.size() &&
           CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

}  // namespace

bool is_loopback(const std::string& host) {
    return host == "localhost" || host == "::1" ||
           (host.starts_with("127.") && is_address(AF_INET, host));
}

void Guard::check_site(const Request& request) const {
    const std::string authority = lower_case(request.header("host"));
    const std::string host = without_port(authority);
    if (host != "localhost" && !is_address(AF_INET, host) && !is_address(AF_INET6, host) &&
        std::ranges::find(host_names, host) == host_names.end()) {
        throw Refusal(403, fmt::format("the daemon does not answer to the name \"{:.200}\"; if "
                                       "that is its name, start it with --allow-host",
                                       host));
    }
    // Behind a proxy that handles TLS, the page is https although the daemon speaks http.
    const std::string origin = lower_case(request.header("origin"));
    if (!origin.empty() && origin != "http://" + authority && origin != "https://" + authority) {
        throw Refusal(403, fmt::format("pages from {:.200} may not call this daemon", origin));
    }
}

void Guard::check_token(const Request& request, Permission needed) const {
    if (needed == Permission::anyone || (needed == Permission::read && !reads_need_token)) {
        return;
    }
    constexpr std::string_view scheme = "bearer ";
    const std::string header = request.header("authorization");
    if (!lower_case(header).starts_with(scheme)) {
        throw Refusal(401, fmt::format("this needs `Authorization: Bearer TOKEN`, with the token "
                                       "from the file `{}` in the daemon's data folder",
                                       needed == Permission::read ? "read-token" : "token"));
    }
    const std::string_view given = trim(std::string_view(header).substr(scheme.size()));
    if (same_secret(given, tokens.full)) {
        return;
    }
    if (!same_secret(given, tokens.read_only)) {
        throw Refusal(401, "the token is not this daemon's");
    }
    if (needed == Permission::write) {
        throw Refusal(403, "the read-only token cannot change anything");
    }
}

}  // namespace warpfit::http
