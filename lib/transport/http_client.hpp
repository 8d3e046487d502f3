#pragma once

#include <chrono>
#include <cstddef>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "transport/endpoint.hpp"

namespace warpfit {

struct HttpCall {
    std::string method = "GET";
    std::string target;  ///< From `/v1` on, with the query; its parts have been through url_encode.
    std::string body;    ///< JSON.
    /// In place of `body`: a file, which is read as it is sent, and its media type.
    std::string body_file;
    std::string body_file_type;
    std::string if_none_match;
    std::string label;  ///< The value of the header `Warpfit-Label`, if any.
    /// Bounds connecting, and then the whole exchange.
    std::chrono::milliseconds timeout = std::chrono::seconds(30);
    std::size_t max_reply_bytes = std::size_t{256} << 20;
};

struct HttpReply {
    int status = 0;
    std::string body;
    std::string etag;
};

/// No whole reply came: the daemon is down or not trusted, the reply is too large, or we cancelled.
class Unreachable : public Failure {
public:
    using Failure::Failure;
};

/// The call's time ran out.
class Stalled : public Unreachable {
public:
    using Unreachable::Unreachable;
};

/// Makes one call on a connection of its own, and returns a reply of any status. Follows no
/// redirect and raises no SIGPIPE. Returns promptly after `stop`, except while a host name is being
/// resolved. Throws Unreachable.
HttpReply send(const Endpoint& endpoint, const HttpCall& call, const std::stop_token& stop = {});

/// The same, for a call that may rightly take minutes. While it waits, it asks for the daemon's
/// health, and throws Stalled once that question has gone unanswered for `patience`.
HttpReply send_unless_stalled(const Endpoint& endpoint, const HttpCall& call,
                              std::chrono::milliseconds patience);

/// Escapes one part of a path, or one value of a query.
std::string url_encode(std::string_view text);

}  // namespace warpfit
