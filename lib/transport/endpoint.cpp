#include "transport/endpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr int default_port = 7878;

bool is_visible_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter < 127; });
}

/// Takes the host off the front of `authority`.
std::string take_host(std::string_view& authority) {
    const std::size_t bracket = authority.starts_with('[') ? authority.find(']') : 0;
    const std::string_view host = authority.substr(0, authority.find(':', bracket));
    authority.remove_prefix(host.size());
    return lower_case(host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2)
                                                                   : host);
}

int parse_port(std::string_view digits) {
    int port = 0;
    const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), port);
    return read.ptr == digits.data() + digits.size() ? port : 0;
}

std::optional<Endpoint> local_daemon(const std::filesystem::path& folder) {
    try {
        return parse_endpoint(daemon_file(folder / "url"));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

bool same_listener(const Endpoint& left, const Endpoint& right) {
    const auto host = [](const Endpoint& at) {
        return at.host == "localhost" || at.host == "0.0.0.0" ? "127.0.0.1" : at.host;
    };
    return host(left) == host(right) && left.port == right.port && left.tls == right.tls;
}

}  // namespace

std::string Endpoint::url() const {
    const bool ipv6 = host.find(':') != std::string::npos;
    return fmt::format("{}://{}:{}{}", tls ? "https" : "http", ipv6 ? "[" + host + "]" : host, port,
                       prefix);
}

Endpoint parse_endpoint(std::string_view url) {
    std::string_view rest = trim(url);
    std::string scheme;
    if (const auto end = rest.find("://"); end != std::string_view::npos) {
        scheme = lower_case(rest.substr(0, end));
        rest.remove_prefix(end + 3);
    }
    Endpoint endpoint{.tls = scheme == "https"};
    std::string_view authority = rest.substr(0, rest.find('/'));
    endpoint.prefix = rest.substr(authority.size());
    endpoint.prefix.erase(endpoint.prefix.find_last_not_of('/') + 1);
    endpoint.host = take_host(authority);
    const int usual_port = scheme.empty() ? default_port : endpoint.tls ? 443 : 80;
    endpoint.port = authority.empty() ? usual_port : parse_port(authority.substr(1));

    const bool sound = (scheme.empty() || scheme == "http" || endpoint.tls) &&
                       !endpoint.host.empty() && endpoint.host.find('[') == std::string::npos &&
                       endpoint.port >= 1 && endpoint.port <= 65535 && is_visible_ascii(rest) &&
                       rest.find_first_of("@?#") == std::string_view::npos;
    if (!sound) {
        throw InputError(fmt::format("server \"{}\": not an address such as http://127.0.0.1:7878",
                                     url.substr(0, 200)));
    }
    return endpoint;
}

DaemonFinder::DaemonFinder(std::string_view url, std::string_view token, Rights rights)
    : url_(url.empty() ? environment_variable("WARPFIT_URL") : url),
      token_(token.empty() ? environment_variable("WARPFIT_TOKEN") : token),
      ca_file_(environment_variable("WARPFIT_CA_FILE")),
      folder_(data_folder()),
      rights_(rights) {}

Endpoint DaemonFinder::find() const {
    const std::optional<Endpoint> local = local_daemon(folder_);
    Endpoint endpoint = url_.empty()
                            ? local.value_or(Endpoint{.host = "127.0.0.1", .port = default_port})
                            : parse_endpoint(url_);
    endpoint.named = !url_.empty();
    endpoint.ca_file = ca_file_;
    endpoint.token = trim(token_);
    if (endpoint.token.empty() && local && same_listener(endpoint, *local)) {
        endpoint.token = daemon_file(folder_ / (rights_ == Rights::write ? "token" : "read-token"));
        endpoint.token_recipient = announced_socket(folder_);
    }
    if (!is_visible_ascii(endpoint.token)) {
        throw InputError("the daemon's token holds a space or a character that is not ASCII");
    }
    return endpoint;
}

Endpoint find_daemon(std::string_view url, Rights rights) {
    return DaemonFinder(url, "", rights).find();
}

}  // namespace warpfit
