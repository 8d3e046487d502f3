#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/error.hpp"

/// What the injected library and the warpfit program say to each other while a kernel is optimized.
/// Both are of one build and run on one machine, so values travel as their bytes.
namespace warpfit::wire {

struct Shape {
    std::array<std::uint32_t, 3> grid{};
    std::array<std::uint32_t, 3> block{};
    std::uint32_t shared_bytes = 0;

    bool operator==(const Shape&) const = default;
};

struct Allocation {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
};

/// How far an allocation may differ from the original's output, if the original's own does.
struct Tolerance {
    double relative = 0;
    bool may_hold_doubles = false;  ///< Otherwise it holds floats.
};

struct FunctionFacts {
    int registers = 0;
    int static_shared = 0;
    int local_bytes = 0;
    int max_threads = 0;
    int blocks_per_sm = 0;
};

/// A program that connects is sent a kernel's symbol and a Shape. Whenever it stops at such a
/// launch it sends the launch's parameters, and then answers these calls. An answer starts with an
/// error text, and has its results only if that is empty. Function 0 is the program's own.
enum class Call : std::uint32_t {
    /// A Tolerance, and the names of the kernel's variables → whether the launch changes memory,
    /// the variables' Allocations, and those that it can reach.
    save,
    go_on,     ///< Lets the launch go ahead, and has no answer.
    load,      ///< A cubin → its function's number.
    describe,  ///< A function, and the threads of its block → FunctionFacts.
    run,       ///< A function, a Shape, its parameters and a count → each run's microseconds.
    compare,   ///< → How the last run's output differs from the original's; empty if it does not.
};

/// Values that are taken out in the order in which they were added.
class Message {
public:
    Message() = default;
    explicit Message(std::string bytes) : bytes_(std::move(bytes)) {}

    template <class... Values>
    static Message of(const Values&... values) {
        Message message;
        (message.add(values), ...);
        return message;
    }

    template <class Value>
    Value take() {
        Value value{};
        if constexpr (std::is_trivially_copyable_v<Value>) {
            take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        } else if constexpr (std::is_same_v<Value, std::string>) {
            value = take_bytes(take<std::size_t>());
        } else {
            for (auto left = take<std::size_t>(); left > 0; --left) {
                value.push_back(take<typename Value::value_type>());
            }
        }
        return value;
    }

    const std::string& bytes() const { return bytes_; }

private:
    template <class Value>
    void add(const Value& value) {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else {
            add(value.size());
            for (const auto& item : value) {
                add(item);
            }
        }
    }

    std::string_view take_bytes(std::size_t count) {
        if (count > bytes_.size() - taken_) {
            throw Failure("a message from or to the optimized program is cut short");
        }
        return std::string_view(bytes_).substr(std::exchange(taken_, taken_ + count), count);
    }

    std::string bytes_;
    std::size_t taken_ = 0;
};

/// The socket in an open folder. Going through the descriptor keeps the path short enough.
inline sockaddr_un socket_in(int folder) {
    sockaddr_un address{.sun_family = AF_UNIX};
    ("/proc/self/fd/" + std::to_string(folder) + "/socket")
        .copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

/// Calls `step` with an offset and a count until it has moved all the bytes, or fails.
template <class Step>
bool transfer(std::size_t bytes, const Step& step) {
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t moved = step(done, bytes - done);
        if (moved == 0 || (moved < 0 && errno != EINTR)) {
            return false;
        }
        done += moved > 0 ? moved : 0;
    }
    return true;
}

/// Returns false if the other side is gone.
inline bool send(int socket, const Message& message) {
    const Message framed = Message::of(message.bytes());
    return transfer(framed.bytes().size(), [&](std::size_t at, std::size_t count) {
        return ::send(socket, &framed.bytes()[at], count, MSG_NOSIGNAL);
    });
}

/// Nothing if the other side is gone.
inline std::optional<Message> receive(int socket) {
    const auto read = [&](std::size_t bytes) -> std::optional<Message> {
        std::string buffer(bytes, '\0');
        const bool whole = transfer(bytes, [&](std::size_t at, std::size_t count) {
            return ::recv(socket, &buffer[at], count, 0);
        });
        return whole ? std::optional(Message(std::move(buffer))) : std::nullopt;
    };
    std::optional<Message> length = read(sizeof(std::size_t));
    return length ? read(length->take<std::size_t>()) : std::nullopt;
}

}  // namespace warpfit::wire
