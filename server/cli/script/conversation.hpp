#pragma once

#include <mutex>
#include <string_view>

#include "protocol/core_json.hpp"

namespace warpfit::cli {

/// Questions to the script that started this process, on standard output, and its replies, on
/// standard input. Each is one line of JSON. Safe to share between threads.
class Conversation {
public:
    /// The script's next line. Throws Stopped if it has gone.
    static Json listen();
    /// A line that needs no reply.
    static void say(std::string_view topic, Json details);

    Json ask(std::string_view topic, Json details);

private:
    std::mutex mutex_;
};

}  // namespace warpfit::cli
