#include "transport/announcement.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpfit {

Announcement::Announcement(const std::string& url, int listening_socket)
    : folder_(data_folder()), url_(url) {
    struct stat socket{};
    fstat(listening_socket, &socket);
    // Clients look for `url`, so it comes last.
    write_file(folder_ / "socket", fmt::format("{} {}\n", socket.st_uid, socket.st_ino));
    write_file(folder_ / "url", url + '\n');
}

Announcement::~Announcement() {
    // Otherwise the daemon of another store has announced itself since.
    if (daemon_file(folder_ / "url") == url_) {
        std::error_code ignored;
        std::filesystem::remove(folder_ / "url", ignored);
        std::filesystem::remove(folder_ / "socket", ignored);
    }
}

std::string daemon_file(const std::filesystem::path& file) {
    try {
        return std::string(trim(without_bom(read_file(file, 4096))));
    } catch (const InputError&) {
        return "";
    }
}

DaemonSocket announced_socket(const std::filesystem::path& folder) {
    std::istringstream words(daemon_file(folder / "socket"));
    uid_t owner = 0;
    std::uint64_t inode = 0;
    return words >> owner >> inode ? DaemonSocket{owner, inode} : DaemonSocket{geteuid()};
}

}  // namespace warpfit
