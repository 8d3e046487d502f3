#include "live/held_program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "profile/records.hpp"

namespace warpfit {
namespace {

Descriptor listen_in(const std::filesystem::path& folder) {
    const Descriptor place(open(folder.c_str(), O_PATH | O_CLOEXEC));
    const sockaddr_un address = wire::socket_in(place.get());
    Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0) {
        throw MachineFault(
            fmt::format("{}: cannot make a socket: {}", folder.string(), std::strerror(errno)));
    }
    return listener;
}

}  // namespace

wire::Shape shape_of(const Launch& launch) {
    return {extent_of(launch.grid), extent_of(launch.block),
            static_cast<std::uint32_t>(launch.shared_bytes)};
}

HeldProgram::HeldProgram(const LiveJob& job, const std::filesystem::path& folder)
    : job_(job), folder_(folder), listener_(listen_in(folder)) {
    std::filesystem::current_path(job.program.folder);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        throw MachineFault(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
    }
    ended_ = Descriptor(ends[0]);
    std::packaged_task<int()> run([program = job.program, folder, running = ends[1]]() mutable {
        const Descriptor closed_at_the_end(running);
        program.variables["WARPFIT_TASK"] = "hold";
        program.variables["WARPFIT_RECORDS"] = folder;
        return run_quietly(program);
    });
    status_ = run.get_future();
    std::thread(std::move(run)).detach();
}

std::optional<std::vector<std::string>> HeldProgram::next_launch() {
    if (held_) {
        wire::send(held_.get(), wire::Message::of(wire::Call::go_on));
        processes_.push_back(std::move(held_));
    }
    for (;;) {
        std::vector<pollfd> watched = {{ended_.get(), POLLIN}, {listener_.get(), POLLIN}};
        for (const Descriptor& process : processes_) {
            watched.push_back({process.get(), POLLIN});
        }
        poll(watched.data(), watched.size(), -1);
        const auto ready = std::find_if(watched.begin() + 2, watched.end(),
                                        [](const pollfd& each) { return each.revents != 0; });
        if (ready != watched.end()) {
            const auto process = processes_.begin() + (ready - watched.begin() - 2);
            Descriptor socket = std::move(*process);
            processes_.erase(process);
            if (auto arrival = wire::receive(socket.get())) {
                held_ = std::move(socket);
                return results_of(std::move(arrival)).take<std::vector<std::string>>();
            }
        } else if (watched[1].revents != 0) {
            processes_.emplace_back(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
            wire::send(processes_.back().get(),
                       wire::Message::of(job_.symbol, shape_of(job_.launch)));
        } else if (watched[0].revents != 0) {
            return std::nullopt;
        }
    }
}

wire::Message HeldProgram::results_of(std::optional<wire::Message> answer) {
    if (!answer) {
        throw Failure("the program ended while its kernel was being tuned");
    }
    if (const auto error = answer->take<std::string>(); !error.empty()) {
        throw CallFailed(error);
    }
    return std::move(*answer);
}

std::string HeldProgram::ending() {
    std::string text = fmt::format("it ended with status {}", status_.get());
    for (const std::string& problem : files_ending_in(folder_, ".problem")) {
        text += "; " + problem;
    }
    return text;
}

}  // namespace warpfit
