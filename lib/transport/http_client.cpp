#include "transport/http_client.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <httplib.h>
#include <sys/socket.h>

#include <condition_variable>
#include <csignal>
#include <fstream>
#include <mutex>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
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
    bool is_broken() {
        const std::scoped_lock lock(mutex_);
        return broken_;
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

/// Finds out who is at the other end of a connection, and returns the token that may go there.
/// It refuses by throwing, because after a failed write httplib would still take a reply.
using PeerCheck = std::function<std::string()>;

PeerCheck peer_check(const Endpoint& endpoint, const SocketBreaker& breaker) {
    if (endpoint.named && !endpoint.token_recipient) {
        return [&] { return endpoint.token; };
    }
    return [&, lookup = PeerLookup(endpoint.port)] {
        const std::optional<ListeningSocket> peer = lookup.listener_of(breaker.socket());
        require_trusted(endpoint, peer);
        return may_have_token(endpoint, peer) ? endpoint.token : "";
    };
}

/// Checks the peer in releases of httplib that have no header writer, such as Debian 12's. In later
/// ones, the client for TLS cannot be derived from.
template <class Client>
class CheckingClient final : public Client {
public:
    CheckingClient(const Endpoint& endpoint, PeerCheck check)
        : Client(endpoint.host, endpoint.port), check_(std::move(check)) {}

private:
    bool create_and_connect_socket(typename Client::Socket& socket,
                                   httplib::Error& error) override {
        // NOLINTNEXTLINE(bugprone-parent-virtual-call): the TLS client's own is private.
        const bool connected = httplib::ClientImpl::create_and_connect_socket(socket, error);
        this->set_bearer_token_auth(connected ? check_() : "");
        return connected;
    }

    PeerCheck check_;
};

/// A client that checks its peer before it sends a byte of the request or the token.
template <class Client>
std::unique_ptr<httplib::ClientImpl> checking_client(const Endpoint& endpoint,
                                                     const PeerCheck& check) {
    if constexpr (requires(Client client) { client.set_header_writer(nullptr); }) {
        auto client = std::make_unique<Client>(endpoint.host, endpoint.port);
        client->set_header_writer(
            [check](httplib::Stream& stream, const httplib::Headers& headers) {
                const std::string token = check();
                std::string text;
                for (const auto& [name, value] : headers) {
                    text += fmt::format("{}: {}\r\n", name, value);
                }
                if (!token.empty()) {
                    text += fmt::format("Authorization: Bearer {}\r\n", token);
                }
                return stream.write(text + "\r\n");
            });
        // A target is escaped already. Earlier releases leave its escapes alone.
        if constexpr (requires { client->set_path_encode(false); }) {
            client->set_path_encode(false);
        }
        return client;
    } else {
        return std::make_unique<CheckingClient<Client>>(endpoint, check);
    }
}

std::unique_ptr<httplib::ClientImpl> connect(const Endpoint& endpoint, const HttpCall& call,
                                             SocketBreaker& breaker) {
    const PeerCheck check = peer_check(endpoint, breaker);
    auto client = endpoint.tls ? checking_client<httplib::SSLClient>(endpoint, check)
                               : checking_client<httplib::ClientImpl>(endpoint, check);
    if (!client->is_valid()) {
        throw Unreachable(fmt::format("{}: cannot set up a connection", endpoint.url()));
    }
    client->set_socket_options([&](int socket) { breaker.watch(socket); });
    client->set_connection_timeout(call.timeout);
    client->set_read_timeout(call.timeout);
    client->set_write_timeout(call.timeout);
    client->set_tcp_nodelay(true);
    if (!endpoint.ca_file.empty()) {
        client->set_ca_cert_path(endpoint.ca_file);
    }
    return client;
}

/// Returns false if a stop was requested first.
bool sleep_for(std::chrono::milliseconds time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    return !std::condition_variable_any().wait_for(lock, stop, time,
                                                   [&] { return stop.stop_requested(); });
}

httplib::ContentProvider contents_of(const std::string& path) {
    const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
    return [file](std::size_t, std::size_t left, httplib::DataSink& sink) {
        std::string part(std::min<std::size_t>(left, 256 << 10), '\0');
        return file->read(part.data(), std::ssize(part)) && sink.write(part.data(), part.size());
    };
}

httplib::Request request_of(const Endpoint& endpoint, const HttpCall& call) {
    httplib::Request request;
    request.method = call.method;
    request.path = endpoint.prefix + call.target;
    request.body = call.body;
    if (!call.body.empty()) {
        request.set_header("Content-Type", "application/json");
    }
    if (!call.body_file.empty()) {
        request.set_header("Content-Type", call.body_file_type);
        request.content_length_ = std::filesystem::file_size(call.body_file);
        request.set_header("Content-Length", std::to_string(request.content_length_));
        request.content_provider_ = contents_of(call.body_file);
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
    if (error == httplib::Error::Connection) {
        return "no daemon answers there; start one with `warpfit serve`";
    }
    if (error == httplib::Error::Read) {
        return fmt::format("the reply broke off, is not HTTP, or is larger than {} bytes",
                           call.max_reply_bytes);
    }
    // The enumerators for a certificate that fails differ between releases of httplib.
    const std::string text = httplib::to_string(error);
    return lower_case(text).find("verification") != std::string::npos
               ? "its certificate is not trusted for that host; see WARPFIT_CA_FILE"
               : text;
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
    while (sleep_for(patience / 3, stop)) {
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
    const auto client = connect(endpoint, call, breaker);
    const auto start = std::chrono::steady_clock::now();
    // httplib's timeouts bound each wait, and a reply may trickle in.
    const std::jthread deadline([&](const std::stop_token& answered) {
        if (sleep_for(call.timeout, answered)) {
            breaker.break_off();
        }
    });

    httplib::Request request = request_of(endpoint, call);
    std::string body;
    bool too_large = false;
    request.content_receiver = [&](const char* part, std::size_t bytes, std::uint64_t,
                                   std::uint64_t announced) {
        too_large = std::max<std::uint64_t>(body.size() + bytes, announced) > call.max_reply_bytes;
        body.append(part, too_large ? 0 : bytes);
        return !too_large;
    };
    httplib::Result result(nullptr, httplib::Error::Canceled);
    if (!stop.stop_requested()) {
        result = client->send(request);
    }
    // A reply without a length ends where the socket is shut down, and would seem whole.
    if (!result || breaker.is_broken()) {
        const auto error = stop.stop_requested() ? httplib::Error::Canceled
                           : too_large           ? httplib::Error::Read
                                                 : result.error();
        // httplib reports a timeout as a failure of whichever step it was in, and rounds its waits.
        if (!stop.stop_requested() &&
            std::chrono::steady_clock::now() - start >= call.timeout * 0.95) {
            throw_stalled(endpoint, call.timeout);
        }
        throw Unreachable(fmt::format("{}: {}", endpoint.url(), explain(error, call)));
    }
    return {.status = result->status,
            .body = std::move(body),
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
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.!~*'()";
    std::string encoded;
    for (const char letter : text) {
        encoded += plain.find(letter) != plain.npos
                       ? std::string(1, letter)
                       : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
    return encoded;
}

}  // namespace warpfit
