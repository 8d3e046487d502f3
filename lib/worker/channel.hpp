#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "protocol/core_json.hpp"

namespace warpfit {

/// A worker's end of its channel. Kernels print, so it is not standard output.
constexpr int worker_channel_fd = 3;

/// Binaries and users' files travel beside the JSON, as they are.
struct Message {
    Json head;
    std::vector<std::string> blobs;

    /// Adds a blob and returns the number by which the head names it.
    std::size_t attach(std::string blob) {
        blobs.push_back(std::move(blob));
        return blobs.size() - 1;
    }
    std::string take(const Json& number) { return std::move(blobs.at(number.get<std::size_t>())); }
};

/// Messages over one end of a socket pair.
class Channel {
public:
    using Deadline = std::chrono::steady_clock::time_point;

    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    /// False if the other end has gone.
    bool send(const Message& message);
    /// Nothing if the other end has gone or the deadline has passed.
    std::optional<Message> receive(Deadline deadline = Deadline::max());

private:
    bool send_part(std::string_view bytes);
    std::optional<std::string> receive_part(Deadline deadline);
    bool read_exactly(char* to, std::size_t bytes, Deadline deadline);

    Descriptor socket_;
};

}  // namespace warpfit
