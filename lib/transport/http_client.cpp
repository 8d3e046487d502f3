#include "transport/http_client.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <httplib.h>
#include <sys/socket.h>

#include <csignal>
#include <mutex>

#include "base/files.hpp"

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
    if (!endpoint.token.empty()) {
        client.set_bearer_token_auth(endpoint.token);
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
    if (!call.if_none_match.empty()) {
        request.set_header("If-None-Match", call.if_none_match);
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
            return fmt::format("the reply broke off, or passed the limit of {} ms or {} bytes",
                               call.timeout.count(), call.max_reply_bytes);
        default:
            return httplib::to_string(error);
    }
}

}  // namespace

HttpReply send(const Endpoint& endpoint, const HttpCall& call, const std::stop_token& stop) {
    const SigpipeShield shield;
    SocketBreaker breaker;
    const std::stop_callback on_stop(stop, [&] { breaker.break_off(); });
    httplib::Client client = connect(endpoint, call);
    client.set_socket_options([&](int socket) { breaker.watch(socket); });

    httplib::Result result(nullptr, httplib::Error::Canceled);
    if (!stop.stop_requested()) {
        result = client.send(request_of(endpoint, call));
    }
    if (!result) {
        const auto error = stop.stop_requested() ? httplib::Error::Canceled : result.error();
        throw Unreachable(fmt::format("{}: {}", endpoint.url(), explain(error, call)));
    }
    return {.status = result->status,
            .body = std::move(result->body),
            .etag = result->get_header_value("ETag")};
}

std::string url_encode(std::string_view text) {
    return httplib::encode_uri_component(std::string(text));
}

}  // namespace warpfit
