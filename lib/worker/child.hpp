#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>

#include "worker/channel.hpp"
#include "worker/time_limit.hpp"
#include "worker/worker.hpp"

namespace warpfit {

/// A running `warpfit worker`. It ends with this object, and with this process.
class Child {
public:
    /// A stop ends the process, and with it any call. `background` lowers its priority.
    Child(const WorkerCommand& command, const std::stop_token& stop, bool background);
    Child(const Child&) = delete;
    ~Child();

    /// Sends a request and waits for the reply: `seconds` in all, but `run_seconds` while the
    /// worker says that a user's kernel is running. Throws WorkerLost or Stopped, or the
    /// InputError, MachineFault or Failure that the worker threw.
    Message call(const Message& request, double seconds, double run_seconds = 0);

private:
    struct Kill {
        Child* child;
        void operator()() const;
    };

    [[noreturn]] void throw_lost(const TimeLimit& limit, bool running);
    std::string last_words() const;

    std::stop_token stop_;
    std::filesystem::path scratch_;
    Descriptor errors_;
    std::optional<Channel> channel_;
    pid_t pid_ = 0;
    std::optional<std::stop_callback<Kill>> on_stop_;
};

}  // namespace warpfit
