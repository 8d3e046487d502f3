#include "worker/device_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace warpfit {

std::optional<Descriptor> try_lock_device(const DeviceInfo& device) {
    // Batch systems and service managers give each job a /tmp of its own.
    const std::string given = environment_variable("WARPFIT_LOCK_DIR");
    const std::filesystem::path folder = given.empty() ? "/dev/shm" : given;
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    const auto path = folder / fmt::format("warpfit-{}.lock", content_hash(device.hardware_id));

    // In a sticky folder, O_CREAT is refused on another user's file.
    constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    Descriptor file(open(path.c_str(), flags));
    if (!file) {
        file = Descriptor(open(path.c_str(), flags | O_CREAT, 0444));
        fchmod(file.get(), 0444);
    }
    if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0) {
        return file;
    }
    if (file && errno == EWOULDBLOCK) {
        return std::nullopt;
    }
    throw Failure(
        fmt::format("cannot lock {} through {}; set WARPFIT_LOCK_DIR to a writable folder",
                    device.id, path.string()));
}

}  // namespace warpfit
