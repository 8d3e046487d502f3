#include "canned_server.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include <memory>

#include "base/error.hpp"

namespace warpfit::testing {
namespace {

/// `attach` is bind or connect. Returns no descriptor if it fails.
Descriptor attached_socket(const std::string& host, int port,
                           int (*attach)(int, const sockaddr*, socklen_t)) {
    const addrinfo wanted{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found) != 0) {
        return Descriptor();
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
    Descriptor made(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    setsockopt(made.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    return attach(made.get(), found->ai_addr, found->ai_addrlen) == 0 ? std::move(made)
                                                                      : Descriptor();
}

}  // namespace

Descriptor listen_at(const std::string& host, int port) {
    Descriptor made = attached_socket(host, port, bind);
    listen(made.get(), 16);
    return made;
}

Descriptor connect_to(const std::string& host, int port) {
    return attached_socket(host, port, ::connect);
}

int port_of(const Descriptor& socket) {
    sockaddr_in6 address{};  // An IPv4 address has its port in the same place.
    socklen_t length = sizeof address;
    if (getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &length) != 0) {
        throw Failure("the test's socket has no address");
    }
    return ntohs(address.sin6_port);
}

std::string reply_with(const std::string& body) {
    return fmt::format("HTTP/1.1 200 OK\r\nETag: \"7\"\r\nContent-Length: {}\r\n\r\n{}",
                       body.size(), body);
}

CannedServer::CannedServer(Answer answer, int port)
    : answer_(std::move(answer)), socket_(listen_at("127.0.0.1", port)), accepting_([this] {
          std::vector<std::jthread> serving;
          while (Descriptor connection{accept(socket_.get(), nullptr, nullptr)}) {
              serving.emplace_back(&CannedServer::serve, this, std::move(connection));
          }
      }) {}

CannedServer::~CannedServer() { shutdown(socket_.get(), SHUT_RDWR); }

std::string CannedServer::url() const {
    return fmt::format("http://127.0.0.1:{}", port_of(socket_));
}

std::vector<std::string> CannedServer::requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
}

void CannedServer::serve(const Descriptor& connection) {
    std::string head;
    for (char byte = 0; !head.ends_with("\r\n\r\n"); head += byte) {
        if (recv(connection.get(), &byte, 1, 0) != 1) {
            return;
        }
    }
    {
        const std::scoped_lock lock(mutex_);
        requests_.push_back(head);
    }
    const std::string reply = answer_(head);
    ::send(connection.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
}

}  // namespace warpfit::testing
