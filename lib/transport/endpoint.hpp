#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "transport/announcement.hpp"

namespace warpfit {

/// Where a daemon listens, and how to call it.
struct Endpoint {
    bool tls = false;
    std::string host;  ///< In lower case; an IPv6 address has no brackets.
    int port = 0;
    std::string prefix;   ///< The path before `/v1` behind a proxy, without a trailing slash.
    std::string token;    ///< Empty sends none.
    std::string ca_file;  ///< Certificates to trust instead of the system's.
    /// The user gave this address. Otherwise any user of the machine could be listening there, and
    /// a call goes out only if this user or a system account is.
    bool named = true;
    /// Set for a token that was found on disk: it goes to this socket and no other.
    std::optional<DaemonSocket> token_recipient;

    /// `http://127.0.0.1:7878`
    std::string url() const;
};

/// Reads `[http[s]://]HOST[:PORT][/PREFIX]`. A bare host means warpfit's port, 7878.
/// Throws InputError.
Endpoint parse_endpoint(std::string_view url);

/// What a caller needs its token for.
enum class Rights { read, write };

/// The daemon at `url`; if that is empty, at WARPFIT_URL, else at the address that `serve` left in
/// the data folder, else at 127.0.0.1:7878. The token is WARPFIT_TOKEN, else the one in the data
/// folder, which goes only to the daemon that announced itself there. Throws InputError.
Endpoint find_daemon(std::string_view url, Rights rights);

/// The same, for a thread that looks again after a restart: only the constructor reads the
/// environment, which another thread may be changing. `token`, if given, is used before any other.
class DaemonFinder {
public:
    DaemonFinder(std::string_view url, std::string_view token, Rights rights);
    Endpoint find() const;

private:
    std::string url_;
    std::string token_;
    std::string ca_file_;
    std::filesystem::path folder_;
    Rights rights_;
};

}  // namespace warpfit
