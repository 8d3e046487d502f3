#include "worker/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace warpfit {
namespace {

/// Lengths are bounded, since a kernel on a CPU device can overwrite anything in its worker.
constexpr std::uint64_t max_part_bytes = std::uint64_t{16} << 30;

}  // namespace

bool Channel::send(const Message& message, const NextWait& next_wait) {
    return send_part(dump_json({message.head, message.blobs.size()}), next_wait) &&
           std::ranges::all_of(message.blobs,
                               [&](const auto& blob) { return send_part(blob, next_wait); });
}

bool Channel::send_part(std::string_view bytes, const NextWait& next_wait) {
    const std::uint64_t size = bytes.size();
    for (std::string_view rest : {{reinterpret_cast<const char*>(&size), sizeof size}, bytes}) {
        while (!rest.empty()) {
            const ssize_t sent =
                ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
            if (sent < 0 && !wait_for(POLLOUT, next_wait)) {
                return false;
            }
            rest.remove_prefix(std::max<ssize_t>(sent, 0));
        }
    }
    return true;
}

std::optional<Message> Channel::receive(const NextWait& next_wait) {
    const auto text = receive_part(next_wait);
    Json envelope = Json::parse(text.value_or(""), nullptr, false);
    if (!envelope.is_array()) {
        return std::nullopt;
    }
    Message message{.head = std::move(envelope.at(0))};
    for (std::size_t left = envelope.at(1); left > 0; --left) {
        auto blob = receive_part(next_wait);
        if (!blob) {
            return std::nullopt;
        }
        message.attach(std::move(*blob));
    }
    return message;
}

std::optional<std::string> Channel::receive_part(const NextWait& next_wait) {
    std::uint64_t size = 0;
    if (!read_exactly(reinterpret_cast<char*>(&size), sizeof size, next_wait) ||
        size > max_part_bytes) {
        return std::nullopt;
    }
    std::string bytes(size, '\0');
    return read_exactly(bytes.data(), size, next_wait) ? std::optional(std::move(bytes))
                                                       : std::nullopt;
}

bool Channel::read_exactly(char* to, std::size_t bytes, const NextWait& next_wait) {
    while (bytes > 0) {
        const ssize_t got = recv(socket_.get(), to, bytes, MSG_DONTWAIT);
        if (got > 0) {
            to += got;
            bytes -= got;
        } else if (got == 0 || !wait_for(POLLIN, next_wait)) {
            return false;
        }
    }
    return true;
}

bool Channel::wait_for(short events, const NextWait& next_wait) {
    if (errno != EAGAIN && errno != EINTR) {
        return false;
    }
    const int wait_ms = next_wait ? static_cast<int>(next_wait().count()) : -1;
    pollfd waiting{.fd = socket_.get(), .events = events};
    poll(&waiting, 1, wait_ms);
    return wait_ms != 0;
}

}  // namespace warpfit
