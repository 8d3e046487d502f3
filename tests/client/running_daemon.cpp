#include "running_daemon.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/process.hpp"

namespace warpfit::testing {
namespace {

std::string built_program() {
    const std::string build = environment_variable("WARPFIT_BUILD");
    return (build.empty() ? WARPFIT_BUILD : build) + "/bin/warpfit";
}

}  // namespace

RunningDaemon::RunningDaemon() : closed_port_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    for (const char* name : {"XDG_DATA_HOME", "XDG_CACHE_HOME", "WARPFIT_LOCK_DIR"}) {
        setenv(name, (home.path() / name).c_str(), 1);
    }
    for (const char* name : {"URL", "TOKEN", "BUNDLE", "FROZEN", "LOG", "REFRESH_MS"}) {
        unsetenv((std::string("WARPFIT_") + name).c_str());
    }
    const sockaddr_in loopback{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (bind(closed_port_.get(), reinterpret_cast<const sockaddr*>(&loopback), sizeof loopback) !=
        0) {
        throw Failure("cannot bind a port");
    }
    point_at_closed_port();
    tune(64);
}

RunningDaemon::~RunningDaemon() { crash(); }

void RunningDaemon::point_at_closed_port() const {
    sockaddr_in address{};
    socklen_t length = sizeof address;
    getsockname(closed_port_.get(), reinterpret_cast<sockaddr*>(&address), &length);
    write_file(data_folder() / "url", "127.0.0.1:" + std::to_string(ntohs(address.sin_port)));
}

void RunningDaemon::start() {
    const std::string program = built_program();
    const std::string before = read_file(data_folder() / "url", 4096);
    const std::array<const char*, 9> words = {
        "warpfit", "serve", "--port", "0", "--log-level", "error", "--db", store.file().c_str()};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    const int error = posix_spawn(&process_, program.c_str(), &actions, nullptr,
                                  const_cast<char* const*>(words.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0 ||
        !eventually([&] { return read_file(data_folder() / "url", 4096) != before; })) {
        throw Failure(program + " did not start");
    }
}

void RunningDaemon::crash() {
    if (process_ != 0) {
        point_at_closed_port();
        kill(process_, SIGKILL);
        waitpid(std::exchange(process_, 0), nullptr, 0);
    }
}

void RunningDaemon::stall() const {
    kill(process_, SIGSTOP);
    waitpid(process_, nullptr, WUNTRACED);
}

void RunningDaemon::tune(int bx, const std::string& size) {
    best_us_ /= 2;
    put_sweep(
        store, spec, h100, size,
        {timed(blur_config(256, 1, 4), best_us_), timed(blur_config(bx, 1, 1), best_us_ * 1.1)});
}

void RunningDaemon::delete_blur() const {
    ASSERT_EQ(run_program({built_program(), "delete", "blur", "--db", store.file()}, {}), 0);
}

Client eager_client(bool frozen) {
    return Client({.refresh = std::chrono::milliseconds(10), .frozen = frozen});
}

Kernel open_blur(const Client& client, const std::string& hash) {
    return client.kernel("blur", {"nx", "ny"},
                         {.defines = {{"ROWS", 1}}, .hash = hash, .device = h100});
}

unsigned block_for(const Kernel& kernel, std::int64_t nx) {
    const auto plan = kernel.plan({nx, 1024});
    return plan ? plan->block.x : 0;
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + long_enough;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
}

}  // namespace warpfit::testing
