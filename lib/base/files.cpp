#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <random>

#include "base/error.hpp"

namespace warpfit {
namespace {

std::filesystem::path xdg_folder(const char* variable, const char* below_home) {
    const std::filesystem::path chosen = environment_variable(variable);
    const std::filesystem::path home = environment_variable("HOME");
    return (chosen.empty() ? home / below_home : chosen) / "warpfit";
}

bool write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(fd, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            return false;
        }
        bytes.remove_prefix(written < 0 ? 0 : written);
    }
    return true;
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
    const auto unreadable = [&] {
        return InputError(fmt::format("{}: cannot read: {}", path.string(), std::strerror(errno)));
    };
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!file || fstat(file.get(), &status) != 0) {
        throw unreadable();
    }
    std::string bytes;
    char block[1 << 16];
    while (std::max<std::uint64_t>(status.st_size, bytes.size()) <= max_bytes) {
        const ssize_t got = read(file.get(), block, sizeof block);
        if (got == 0) {
            return bytes;
        }
        if (got < 0 && errno != EINTR) {
            throw unreadable();
        }
        bytes.reserve(status.st_size);
        bytes.append(block, got < 0 ? 0 : got);
    }
    throw InputError(
        fmt::format("{}: the file is larger than the limit of {} bytes", path.string(), max_bytes));
}

void write_file(const std::filesystem::path& path, std::string_view bytes, unsigned mode) {
    std::error_code ignored;  // open() reports the cause.
    std::filesystem::create_directories(path.parent_path(), ignored);
    // Renaming over /dev/stdout or a pipe would replace it, so those are written in place.
    const bool in_place = std::filesystem::is_other(path, ignored);
    const std::string draft =
        in_place ? path.string()
                 : fmt::format("{}.{:x}.tmp", path.string(), std::random_device()());
    const int flags = O_WRONLY | O_CLOEXEC | (in_place ? 0 : O_CREAT | O_EXCL);
    const Descriptor file(open(draft.c_str(), flags, mode));
    if (!file || !write_all(file.get(), bytes) ||
        (!in_place && rename(draft.c_str(), path.c_str()) != 0)) {
        const int cause = errno;
        if (!in_place) {
            unlink(draft.c_str());
        }
        throw Failure(fmt::format("{}: cannot write: {}", path.string(), std::strerror(cause)));
    }
}

std::filesystem::path data_folder() { return xdg_folder("XDG_DATA_HOME", ".local/share"); }

std::filesystem::path cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

Descriptor::~Descriptor() {
    if (fd_ >= 0) {
        close(fd_);
    }
}

}  // namespace warpfit
