#pragma once

#include <chrono>
#include <functional>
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
    /// Called whenever the channel must wait. Returns for how long before it is called again, or
    /// zero to give up. Without one, the channel waits for ever.
    using NextWait = std::function<std::chrono::milliseconds()>;

    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    /// False if the other end has gone, or `next_wait` gave up.
    bool send(const Message& message, const NextWait& next_wait = {});
    /// Nothing if the other end has gone, or `next_wait` gave up.
    std::optional<Message> receive(const NextWait& next_wait = {});

private:
    bool send_part(std::string_view bytes, const NextWait& next_wait);
    std::optional<std::string> receive_part(const NextWait& next_wait);
    bool read_exactly(char* to, std::size_t bytes, const NextWait& next_wait);
    /// After a send or receive that moved nothing: waits for `events`, if that can help.
    bool wait_for(short events, const NextWait& next_wait);

    Descriptor socket_;
};

}  // namespace warpfit
