#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/file_writer.hpp"

namespace warpfit {
namespace {

std::filesystem::path xdg_folder(const char* variable, const char* below_home) {
    const std::filesystem::path chosen = environment_variable(variable);
    const std::filesystem::path home = environment_variable("HOME");
    return (chosen.empty() ? home / below_home : chosen) / "warpfit";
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
    FileWriter file(path, mode);
    file.write(bytes);
    file.commit();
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
