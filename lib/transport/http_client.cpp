#include "transport/http_client.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <httplib.h>
#include <sys/socket.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/files.hpp"
#include "transport/listening_socket.hpp"

namespace warpfit {
namespace {

/// Discards the SIGPIPEs of this thread's writes, without touching the program's own handler.
class SigpipeShield {
public:
    SigpipeShield() {
        sigemptyset(&pipe_);
        sigaddset(&pipe_, SIGPIPE);
        pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
    }
    ~SigpipeShield() {
        if (sigismember(&before_, SIGPIPE) == 0) {
            const timespec at_once{};
            sigtimedwait(&pipe_, nullptr, &at_once);
            pthread_sigmask(SIG_SETMASK, &before_, nullptr);
        }
    }

private:
    sigset_t pipe_{};
    sigset_t before_{};
};

/// Shuts a call's socket down from another thread. httplib's own stop() waits for a connect to end.
class SocketBreaker {
public:
    void watch(int socket) {
        const std::scoped_lock lock(mutex_);
        // A duplicate, because httplib may close its descriptor and the number be used again.
        socket_ = Descriptor(fcntl(socket, F_DUPFD_CLOEXEC, 0));
        shut_down_if_broken();
    }
    /// For the calling thread, once it has connected.
    int socket() const { return socket_.get(); }
    void break_off() {
        const std::scoped_lock lock(mutex_);
        broken_ = true;
        shut_down_if_broken();
    }

private:
    void shut_down_if_broken() {
        if (broken_ && socket_) {
            shutdown(socket_.get(), SHUT_RDWR);
        }
    }

    std::mutex mutex_;
    Descriptor socket_;
    bool broken_ = false;
};

void require_trusted(const Endpoint& endpoint, const std::optional<ListeningSocket>& peer) {
    if (!endpoint.named && !(peer && is_own_or_system_account(peer->owner))) {
        throw Unreachable(fmt::format(
            "{0}: {1}, so it is not used; if you trust it, name it with WARPFIT_URL={0}",
            endpoint.url(),
            peer ? fmt::format("the daemon there belongs to another user (uid {})", peer->owner)
                 : "this machine cannot tell whose daemon that is"));
    }
}

bool may_have_token(const Endpoint& endpoint, const std::optional<ListeningSocket>& peer) {
    const std::optional<DaemonSocket>& wanted = endpoint.token_recipient;
    return !wanted || (peer && peer->owner == wanted->owner &&
                       peer->inode == wanted->inode.value_or(peer->inode));
}

/// Has the client find out who its peer is before it sends a byte of the request or the token. The
/// header writer is httplib's one hook between connecting and sending. It refuses by throwing,
/// because after a failed write httplib would still take a reply.
void check_peer_first(httplib::Client& client, const Endpoint& endpoint,
                      const SocketBreaker& breaker) {
    std::optional<PeerLookup> lookup;
    if (!endpoint.named || endpoint.token_recipient) {
        lookup.emplace(endpoint.port);
    }
    client.set_header_writer([&, lookup](httplib::Stream& stream, const httplib::Headers& headers) {
        bool with_token = !endpoint.token.empty();
        if (lookup) {
            const std::optional<ListeningSocket> peer = lookup->listener_of(breaker.socket());
            require_trusted(endpoint, peer);
            with_token = with_token && may_have_token(endpoint, peer);
        }
        std::string text;
        for (const auto& [name, value] : headers) {
            text += fmt::format("{}: {}\r\n", name, value);
        }
        if (with_token) {
            text += fmt::format("Authorization: Bearer {}\r\n", endpoint.token);
        }
        return stream.write(text + "\r\n");
    });
}

httplib::Client connect(const Endpoint& endpoint, const HttpCall& call) {
    Endpoint origin = endpoint;
    origin.prefix.clear();
    httplib::Client client(origin.url());
    if (!client.is_valid()) {
        throw Unreachable(fmt::format("{}: cannot set up a connection", endpoint.url()));
    }
    client.set_connection_timeout(call.timeout);
    client.set_read_timeout(call.timeout);
    client.set_write_timeout(call.timeout);
    client.set_max_timeout(call.timeout);
    client.set_payload_max_length(call.max_reply_bytes);
    client.set_tcp_nodelay(true);
    client.set_path_encode(false);
    if (!endpoint.ca_file.empty()) {
        client.set_ca_cert_path(endpoint.ca_file);
    }
    return client;
}

httplib::Request request_of(const Endpoint& endpoint, const HttpCall& call) {
    httplib::Request request;
    request.method = call.method;
    request.path = endpoint.prefix + call.target;
    request.body = call.body;
    request.start_time_ = std::chrono::steady_clock::now();
    if (!call.body.empty()) {
        request.set_header("Content-Type", "application/json");
    }
    if (!call.body_file.empty()) {
        request.set_header("Content-Type", call.body_file_type);
        request.content_length_ = std::filesystem::file_size(call.body_file);
        request.set_header("Content-Length", std::to_string(request.content_length_));
        request.content_provider_ = httplib::make_file_body(call.body_file).second;
    }
    if (!call.if_none_match.empty()) {
        request.set_header("If-None-Match", call.if_none_match);
    }
    if (!call.label.empty()) {
        request.set_header("Warpfit-Label", call.label);
    }
    return request;
}

std::string explain(httplib::Error error, const HttpCall& call) {
    switch (error) {
        case httplib::Error::Connection:
            return "no daemon answers there; start one with `warpfit serve`";
        case httplib::Error::SSLServerVerification:
        case httplib::Error::SSLServerHostnameVerification:
            return "its certificate is not trusted for that host; see WARPFIT_CA_FILE";
        case httplib::Error::Read:
        case httplib::Error::ExceedMaxPayloadSize:
            return fmt::format("the reply broke off, is not HTTP, or is larger than {} bytes",
                               call.max_reply_bytes);
        default:
            return httplib::to_string(error);
    }
}

[[noreturn]] void throw_stalled(const Endpoint& endpoint, std::chrono::milliseconds waited) {
    throw Stalled(
        fmt::format("{}: no answer within {:g} s: the daemon is stalled (stopped or overloaded), "
                    "or the network "
                    "drops its packets",
                    endpoint.url(), std::chrono::duration<double>(waited).count()));
}

/// Returns true once the daemon leaves a question unanswered, and false after `stop`.
bool watch_for_stall(const Endpoint& endpoint, std::chrono::milliseconds patience,
                     const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    while (!stopped.wait_for(lock, stop, patience / 3, [&] { return stop.stop_requested(); })) {
        try {
            send(endpoint, {.target = "/v1/health", .timeout = patience}, stop);
        } catch (const Stalled&) {
            return true;
        } catch (const Unreachable&) {
            continue;  // A daemon that is shutting down takes no new calls, but finishes ours.
        }
    }
    return false;
}

}  // namespace

HttpReply send(const Endpoint& endpoint, const HttpCall& call, const std::stop_token& stop) {
    const SigpipeShield shield;
    SocketBreaker breaker;
    const std::stop_callback on_stop(stop, [&] { breaker.break_off(); });
    httplib::Client client = connect(endpoint, call);
    client.set_socket_options([&](int socket) { breaker.watch(socket); });
    check_peer_first(client, endpoint, breaker);

    const httplib::Request request = request_of(endpoint, call);
    httplib::Result result(nullptr, httplib::Error::Canceled);
    if (!stop.stop_requested()) {
        result = client.send(request);
    }
    if (!result) {
        const auto error = stop.stop_requested() ? httplib::Error::Canceled : result.error();
        // httplib reports a timeout as a failure of whichever step it was in, and rounds its waits.
        if (!stop.stop_requested() &&
            std::chrono::steady_clock::now() - request.start_time_ >= call.timeout * 0.95) {
            throw_stalled(endpoint, call.timeout);
        }
        throw Unreachable(fmt::format("{}: {}", endpoint.url(), explain(error, call)));
    }
    return {.status = result->status,
            .body = std::move(result->body),
            .etag = result->get_header_value("ETag")};
}

HttpReply send_unless_stalled(const Endpoint& endpoint, const HttpCall& call,
                              std::chrono::milliseconds patience) {
    std::stop_source stalled;
    const std::jthread watcher([&](const std::stop_token& stop) {
        if (watch_for_stall(endpoint, patience, stop)) {
            stalled.request_stop();
        }
    });
    try {
        return send(endpoint, call, stalled.get_token());
    } catch (const Unreachable&) {
        if (stalled.stop_requested()) {
            throw_stalled(endpoint, patience);
        }
        throw;
    }
}

std::string url_encode(std::string_view text) {
    return httplib::encode_uri_component(std::string(text));
}

}  // namespace warpfit
