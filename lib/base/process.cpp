#include "base/process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"

namespace warpfit {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    for (std::size_t at = 0; at < texts.size(); ++at) {
        pointers[at] = texts[at].data();
    }
    return pointers;
}

}  // namespace

int run_program(const std::vector<std::string>& words, const ProgramOptions& options) {
    std::vector<std::string> arguments = words;
    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!options.variables.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
            environment.emplace_back(*entry);
        }
    }
    for (const auto& [name, value] : options.variables) {
        environment.push_back(name + "=" + value);
    }
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const auto& [given, own] :
         {std::pair(options.input, STDIN_FILENO), std::pair(options.output, STDOUT_FILENO),
          std::pair(options.errors, STDERR_FILENO)}) {
        if (given >= 0) {
            posix_spawn_file_actions_adddup2(&files, given, own);
        }
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, options.stop.stop_possible() ? POSIX_SPAWN_SETPGROUP : 0);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words.at(0).c_str(), &files, &attributes,
                                   pointers_to(arguments).data(), pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        throw NotFound(fmt::format("{}: cannot run: {}", words[0], std::strerror(error)));
    }
    {
        // The child is reaped only after this, so its id cannot be another's when it is killed.
        const std::stop_callback kill_group(options.stop, [child] { kill(-child, SIGKILL); });
        for (siginfo_t ended{};
             waitid(P_PID, child, &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR;) {
        }
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

ProgramOutput output_of(const std::vector<std::string>& words) {
    const Descriptor output(memfd_create("output", MFD_CLOEXEC));
    const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
    const int status = run_program(words, {.output = output.get(), .errors = errors.get()});
    const auto text = [](const Descriptor& file) {
        return read_file(fmt::format("/dev/fd/{}", file.get()), 1 << 30);
    };
    return {status, text(output), text(errors)};
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
    std::string name = std::filesystem::absolute(parent / "warpfit-XXXXXX");
    if (mkdtemp(name.data()) == nullptr) {
        throw Failure(
            fmt::format("{}: cannot make a folder: {}", parent.string(), std::strerror(errno)));
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace warpfit
