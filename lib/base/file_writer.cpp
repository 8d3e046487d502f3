#include "base/file_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "base/error.hpp"

namespace warpfit {

FileWriter::FileWriter(std::filesystem::path path, unsigned mode) : path_(std::move(path)) {
    std::error_code no_folder;
    std::filesystem::create_directories(std::filesystem::absolute(path_).parent_path(), no_folder);
    // Renaming over /dev/stdout or a pipe would replace it, so those are written in place.
    if (std::error_code ignored; std::filesystem::is_other(path_, ignored)) {
        file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        draft_ = fmt::format("{}.{:x}.tmp", path_.string(), std::random_device()());
        file_ = Descriptor(open(draft_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, mode));
    }
    if (!file_) {
        errno = no_folder ? no_folder.value() : errno;
        fail();
    }
}

FileWriter::~FileWriter() {
    if (!draft_.empty()) {
        unlink(draft_.c_str());
    }
}

void FileWriter::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            fail();
        }
        bytes.remove_prefix(written < 0 ? 0 : written);
    }
}

void FileWriter::commit() {
    if (!draft_.empty() && rename(draft_.c_str(), path_.c_str()) != 0) {
        fail();
    }
    draft_.clear();
}

void FileWriter::fail() const {
    const char* cause = std::strerror(errno);
    throw Failure(fmt::format("{}: cannot write: {}", path_.string(), cause));
}

}  // namespace warpfit
