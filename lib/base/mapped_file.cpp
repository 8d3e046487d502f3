#include "base/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/files.hpp"

namespace warpfit {

MappedFile::MappedFile(const std::filesystem::path& path) {
    std::error_code not_regular;
    const std::uintmax_t size = std::filesystem::file_size(path, not_regular);
    if (!not_regular) {
        const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
        const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
        if (start != MAP_FAILED) {
            mapped_ = {static_cast<const char*>(start), size};
            return;
        }
    }
    copy_ = read_file(path, 1 << 30);
}

void MappedFile::read_through(std::string_view range,
                              const std::function<void(std::string_view)>& use) const {
    constexpr std::size_t part_bytes = std::size_t{32} << 20;
    for (std::size_t at = 0; at < range.size(); at += part_bytes) {
        use(range.substr(at, part_bytes));
        if (!mapped_.empty()) {
            madvise(const_cast<char*>(mapped_.data()), mapped_.size(), MADV_DONTNEED);
        }
    }
}

MappedFile::~MappedFile() {
    if (!mapped_.empty()) {
        munmap(const_cast<char*>(mapped_.data()), mapped_.size());
    }
}

}  // namespace warpfit
