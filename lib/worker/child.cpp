#include "worker/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/text.hpp"
#include "worker/messages.hpp"

namespace warpfit {
namespace {

/// Signals that no fault of a compiler or a kernel raises.
constexpr std::array outside_signals = {SIGKILL, SIGTERM, SIGINT,  SIGHUP, SIGQUIT,
                                        SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

[[noreturn]] void throw_reported(WorkerError kind, const std::string& what) {
    switch (kind) {
        case WorkerError::bad_input:
            throw InputError(what);
        case WorkerError::machine_fault:
            throw MachineFault(what);
        default:
            throw Failure(what);
    }
}

[[noreturn]] void cannot_start(int cause) {
    throw MachineFault(fmt::format("cannot start a worker process: {}", std::strerror(cause)));
}

/// Spawned, not forked, since CUDA does not survive a fork. It has a process group of its own, so
/// that Ctrl-C reaches only the parent, which would otherwise record a crash.
int spawn_worker(pid_t& pid, const WorkerCommand& command, int channel, int errors,
                 const std::string& scratch, bool background) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, channel, worker_channel_fd);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

    std::vector<const char*> words = {"warpfit", "worker", scratch.c_str()};
    if (background) {
        words.push_back("--background");
    }
    if (!command.live_job.empty()) {
        words.insert(words.end(), {"--live-job", command.live_job.c_str()});
    }
    words.push_back(nullptr);
    const int result = posix_spawn(&pid, command.program.c_str(), &files, &attributes,
                                   const_cast<char* const*>(words.data()), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return result;
}

}  // namespace

Child::Child(const WorkerCommand& command, const std::stop_token& stop, bool background)
    : stop_(stop), errors_(memfd_create("warpfit-worker-errors", MFD_CLOEXEC)) {
    int ends[2];
    if (!errors_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        cannot_start(errno);
    }
    channel_.emplace(Descriptor(ends[0]));
    // The child's end must not already have its final number: dup2 would then leave close-on-exec
    // set.
    const Descriptor theirs(
        fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, worker_channel_fd + 1));
    std::string scratch = std::filesystem::temp_directory_path() / "warpfit-XXXXXX";
    if (mkdtemp(scratch.data()) == nullptr) {
        cannot_start(errno);
    }
    scratch_ = scratch;
    if (const int error =
            spawn_worker(pid_, command, theirs.get(), errors_.get(), scratch, background)) {
        rmdir(scratch.c_str());
        cannot_start(error);
    }
    on_stop_.emplace(stop, Kill{this});
}

Child::~Child() {
    on_stop_.reset();
    Kill{this}();
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
    std::error_code ignored;
    std::filesystem::remove_all(scratch_, ignored);
}

// No other process can get the id before the destructor has waited for this one. The whole group is
// killed, since PoCL starts a linker.
void Child::Kill::operator()() const { kill(-child->pid_, SIGKILL); }

Message Child::call(const Message& request, double seconds, double run_seconds) {
    was_continued(pid_);  // Only what happens from now on can disturb this call.
    bool running = false;
    TimeLimit limit(pid_, seconds);
    const Channel::NextWait next_wait = [&] { return limit.next_wait(); };
    if (!channel_->send(request, next_wait)) {
        throw_lost(limit, running);
    }
    for (bool ran_kernel = false;; ran_kernel = ran_kernel || running) {
        std::optional<Message> reply = channel_->receive(next_wait);
        if (!reply) {
            throw_lost(limit, running);
        }
        if (const auto error = reply->head.find("error"); error != reply->head.end()) {
            throw_reported(reply->head.at("kind"), error->get<std::string>());
        }
        if (!reply->head.contains("running")) {
            if (ran_kernel && was_continued(pid_)) {
                throw MachineFault("the worker process was stopped while it timed a kernel");
            }
            return std::move(*reply);
        }
        running = reply->head.at("running");
        limit = TimeLimit(pid_, running ? run_seconds : seconds);
    }
}

void Child::throw_lost(const TimeLimit& limit, bool running) {
    const bool held = is_stopped(pid_);
    Kill{this}();
    siginfo_t end{};
    waitid(P_PID, pid_, &end, WEXITED | WNOWAIT);
    const bool ended_from_outside = !limit.reached() && end.si_code != CLD_EXITED &&
                                    std::ranges::count(outside_signals, end.si_status) > 0;
    // A service manager or a batch system signals all of a job's processes, so our own stop may be
    // about to arrive.
    for (int wait = 0; ended_from_outside && wait < 10 && !stop_.stop_requested(); ++wait) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    if (stop_.stop_requested()) {
        throw Stopped();
    }
    if (held) {
        throw WorkerLost(WorkerLost::Cause::killed, "the worker process was stopped by a signal");
    }
    if (limit.reached()) {
        throw WorkerLost(WorkerLost::Cause::timed_out,
                         fmt::format("{} after {:g} s", running ? "still running" : "no answer",
                                     limit.seconds()));
    }
    throw WorkerLost(ended_from_outside ? WorkerLost::Cause::killed : WorkerLost::Cause::crashed,
                     (end.si_code == CLD_EXITED
                          ? fmt::format("the worker process exited with status {}", end.si_status)
                          : fmt::format("the worker process died: {}", strsignal(end.si_status))) +
                         last_words());
}

std::string Child::last_words() const {
    char tail[600];
    const off_t size = lseek(errors_.get(), 0, SEEK_END);
    const ssize_t got =
        pread(errors_.get(), tail, sizeof tail, std::max<off_t>(0, size - off_t{sizeof tail}));
    const std::string_view text = trim({tail, static_cast<std::size_t>(std::max<ssize_t>(got, 0))});
    return text.empty() ? "" : "\n" + std::string(text);
}

}  // namespace warpfit
