#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace warpfit {

/// The socket on which the daemon of a data folder listens.
struct DaemonSocket {
    uid_t owner = 0;
    /// None for a daemon of release 0.1, which recorded only its address.
    std::optional<std::uint64_t> inode;
};

/// Tells local clients where a daemon listens, for as long as this object lives. It keeps two files
/// in the data folder: `url`, and `socket` with the listening socket's owner and inode. A killed
/// daemon leaves them behind, and the inode then shows that the port has a new owner.
class Announcement {
public:
    /// Throws Failure if the files cannot be written.
    Announcement(const std::string& url, int listening_socket);
    ~Announcement();
    Announcement(const Announcement&) = delete;
    Announcement& operator=(const Announcement&) = delete;

private:
    std::filesystem::path folder_;
    std::string url_;
};

/// The text of a file that `serve` keeps in the data folder; empty if this user cannot read it.
std::string daemon_file(const std::filesystem::path& file);

DaemonSocket announced_socket(const std::filesystem::path& folder);

}  // namespace warpfit
