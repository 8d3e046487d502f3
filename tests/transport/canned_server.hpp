#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/files.hpp"

namespace warpfit::testing {

/// A socket that listens at a numeric address, and accepts nothing by itself. Port 0 is a free one.
Descriptor listen_at(const std::string& host, int port = 0);
Descriptor connect_to(const std::string& host, int port);
int port_of(const Descriptor& socket);

/// An HTTP reply of status 200.
std::string reply_with(const std::string& body);

/// A server on loopback that keeps the head of each request, and sends the bytes that `answer`
/// returns for it. Each connection has a thread of its own.
class CannedServer {
public:
    using Answer = std::function<std::string(const std::string& head)>;

    explicit CannedServer(Answer answer, int port = 0);
    ~CannedServer();

    const Descriptor& socket() const { return socket_; }
    std::string url() const;
    std::vector<std::string> requests();

private:
    void serve(const Descriptor& connection);

    Answer answer_;
    Descriptor socket_;
    std::mutex mutex_;
    std::vector<std::string> requests_;
    std::jthread accepting_;
};

}  // namespace warpfit::testing
