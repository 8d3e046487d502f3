#include "http/listener.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <netinet/tcp.h>

#include <cstring>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "http/router.hpp"

namespace warpfit::http {
namespace {

Request request_of(const httplib::Request& given) {
    Request request{.method = given.method, .path = given.path};
    request.query.insert(given.params.begin(), given.params.end());
    for (const auto& [name, value] : given.headers) {
        std::string& joined = request.headers[lower_case(name)];
        joined += joined.empty() ? value : ", " + value;
    }
    return request;
}

void send(Response response, httplib::Response& reply) {
    reply.status = response.status;
    for (const auto& [name, value] : response.headers) {
        reply.set_header(name, value);
    }
    if (!response.body.empty()) {
        reply.set_content(std::move(response.body), response.content_type);
    }
}

void read_body(const httplib::Request& request, const httplib::ContentReader& reader,
               std::size_t max_bytes, const std::function<void(std::string_view)>& take) {
    if (request.is_multipart_form_data()) {
        throw Refusal(415, "send the body as it is, not as a multipart form");
    }
    std::size_t received = 0;
    // A chunked or compressed body does not announce its length, so it is counted as it arrives.
    bool too_large = request.get_header_value_u64("Content-Length") > max_bytes;
    const bool whole = !too_large && reader([&](const char* bytes, std::size_t count) {
        received += count;
        too_large = received > max_bytes;
        take({bytes, too_large ? 0 : count});
        return !too_large;
    });
    if (too_large) {
        throw Refusal(
            413, fmt::format("the body is larger than this route's limit of {} bytes", max_bytes));
    }
    if (!whole) {
        throw InputError("the body broke off, or is in an encoding that the daemon cannot read");
    }
}

void send_everything_to(const Router& router, httplib::Server& server) {
    using Outcome = httplib::Server::HandlerResponse;
    server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& reply) {
        // httplib matches with std::regex, whose recursion a long path would take past the stack.
        if ((request.method == "POST" || request.method == "PUT") && request.path.size() < 1000) {
            return Outcome::Unhandled;
        }
        send(router.answer(request_of(request), {.read = [](std::size_t, const auto&) {}}), reply);
        return Outcome::Handled;
    });
    const auto with_body = [&](const httplib::Request& request, httplib::Response& reply,
                               const httplib::ContentReader& reader) {
        const auto read = [&](std::size_t limit, const auto& take) {
            read_body(request, reader, limit, take);
        };
        send(router.answer(request_of(request),
                           {request.get_header_value_u64("Content-Length"), read}),
             reply);
    };
    server.Post("[^]*", with_body).Put("[^]*", with_body);
    server.set_error_handler([](const httplib::Request&, httplib::Response& reply) {
        if (reply.body.empty()) {
            send(problem_response(reply.status, "the request is not sound HTTP, or is too long"),
                 reply);
        }
    });
}

std::unique_ptr<httplib::Server> make_server(const ListenOptions& options) {
    if (options.certificate_file.empty()) {
        return std::make_unique<httplib::Server>();
    }
    for (const std::string& file : {options.certificate_file, options.key_file}) {
        read_file(file, 1 << 20);  // Says why a file is unreadable, which httplib does not.
    }
    // With an empty password, OpenSSL refuses an encrypted key where it would ask at the terminal.
    auto server = std::make_unique<httplib::SSLServer>(
        options.certificate_file.c_str(), options.key_file.c_str(), nullptr, nullptr, "");
    if (!server->is_valid()) {
        throw InputError(
            fmt::format("{} and {}: not a PEM certificate and its unencrypted private key",
                        options.certificate_file, options.key_file));
    }
    return server;
}

void set_limits(httplib::Server& server) {
    // An open connection holds a thread, so each carries one request, which must come soon.
    server.set_keep_alive_max_count(1);
    server.set_keep_alive_timeout(2);
    // With this, the listener waits in poll(). In accept(), ThreadSanitizer holds back SIGTERM.
    server.set_idle_interval(1);
    server.set_tcp_nodelay(true);
    server.set_payload_max_length(max_file_body_bytes);
    server.new_task_queue = [] { return new httplib::ThreadPool(16, 512); };
}

void set_listening_options(int socket) {
    // httplib's default is SO_REUSEPORT, with which a second daemon would share the port.
    httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    // The kernel keeps connections that have sent nothing, such as those a browser opens ahead.
    httplib::set_socket_opt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, 30);
}

std::string local_url(const ListenOptions& options, int port) {
    const std::string& host = options.host;
    const std::string reached = host == "0.0.0.0" ? "127.0.0.1" : host == "::" ? "::1" : host;
    return fmt::format("{}://{}:{}", options.certificate_file.empty() ? "http" : "https",
                       reached.find(':') == std::string::npos ? reached : "[" + reached + "]",
                       port);
}

}  // namespace

struct Listener::Server {
    std::unique_ptr<httplib::Server> http;
    int socket = -1;
};

Listener::Listener(const ListenOptions& options)
    : server_(std::make_unique<Server>(Server{make_server(options)})) {
    httplib::Server& http = *server_->http;
    set_limits(http);
    http.set_socket_options([this](int socket) {
        server_->socket = socket;
        set_listening_options(socket);
    });
    const int port = options.port == 0 ? http.bind_to_any_port(options.host)
                     : http.bind_to_port(options.host, options.port) ? options.port
                                                                     : -1;
    if (port < 0) {
        const char* cause = server_->socket < 0 ? "the host is unknown" : std::strerror(errno);
        throw Failure(fmt::format("cannot listen on {} port {}: {}; see --host and --port",
                                  options.host, options.port, cause));
    }
    listen(server_->socket, 4096);  // httplib's backlog of 5 drops bursts of clients.
    url_ = local_url(options, port);
}

Listener::~Listener() = default;

int Listener::socket() const { return server_->socket; }

void Listener::serve(const Router& router, const std::stop_token& stop) {
    httplib::Server& http = *server_->http;
    send_everything_to(router, http);
    std::optional<std::stop_callback<std::function<void()>>> on_stop;
    // httplib ignores a stop that comes before it runs.
    std::jthread watcher([&] {
        http.wait_until_ready();
        on_stop.emplace(stop, [&] { http.stop(); });
    });
    const bool stopped_cleanly = http.listen_after_bind();
    http.decommission();
    if (!stopped_cleanly) {
        throw Failure(fmt::format("{}: cannot accept connections", url_));
    }
}

std::string status_text(int status) { return httplib::status_message(status); }

}  // namespace warpfit::http
