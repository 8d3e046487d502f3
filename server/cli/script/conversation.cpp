#include "script/conversation.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <iostream>

#include "worker/worker.hpp"

namespace warpfit::cli {

Json Conversation::listen() {
    std::string line;
    if (!std::getline(std::cin, line)) {
        throw Stopped();
    }
    return parse_json(line, "the script's reply");
}

void Conversation::say(std::string_view topic, Json details) {
    fmt::print("{}\n", dump_json(Json{{"topic", topic}, {"details", std::move(details)}}));
    std::fflush(stdout);
}

Json Conversation::ask(std::string_view topic, Json details) {
    const std::scoped_lock lock(mutex_);
    say(topic, std::move(details));
    return listen();
}

}  // namespace warpfit::cli
