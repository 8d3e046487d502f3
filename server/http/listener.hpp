#pragma once

#include <memory>
#include <stop_token>
#include <string>

namespace warpfit::http {

class Router;

struct ListenOptions {
    std::string host = "127.0.0.1";
    int port = 7878;               ///< 0 picks a free one.
    std::string certificate_file;  ///< PEM; with the key, it turns TLS on.
    std::string key_file;
};

/// The socket and its threads: the one user of httplib on the daemon's side.
class Listener {
public:
    /// Takes the port; connections wait until serve(). Throws Failure, or InputError for a
    /// certificate or key that cannot be used.
    explicit Listener(const ListenOptions& options);
    ~Listener();

    /// Where this machine reaches it.
    const std::string& url() const { return url_; }
    /// The descriptor of the listening socket.
    int socket() const;
    /// Answers requests until `stop`, and then finishes those under way.
    void serve(const Router& router, const std::stop_token& stop);

private:
    struct Server;
    std::unique_ptr<Server> server_;
    std::string url_;
};

/// `Not Found` for 404.
std::string status_text(int status);

}  // namespace warpfit::http
