#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace warpfit {

/// The bytes of a file or pipe. Throws InputError if it is unreadable or larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes);

/// Replaces a file in one step, creating its folder: readers see the old bytes or the new ones.
/// `mode` is reduced by the umask. Throws Failure.
void write_file(const std::filesystem::path& path, std::string_view bytes, unsigned mode = 0666);

/// warpfit's folders under XDG_DATA_HOME and XDG_CACHE_HOME. They may not exist yet.
std::filesystem::path data_folder();
std::filesystem::path cache_folder();

/// The value of an environment variable; empty if it is unset.
std::string environment_variable(const char* name);

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int fd = -1) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Descriptor();

    int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_;
};

}  // namespace warpfit
