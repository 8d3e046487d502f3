#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace warpfit {

/// A file's bytes, of which only those that are touched get read: most of a library is host code.
/// A pipe is read whole, up to 1 GiB.
class MappedFile {
public:
    /// Throws InputError.
    explicit MappedFile(const std::filesystem::path& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::string_view bytes() const { return mapped_.empty() ? copy_ : mapped_; }

    /// Calls `use` on consecutive parts of `range`, which lies within bytes(). Each part leaves the
    /// process's memory afterwards, so a file of any size costs some tens of megabytes.
    void read_through(std::string_view range,
                      const std::function<void(std::string_view)>& use) const;

private:
    std::string_view mapped_;
    std::string copy_;
};

}  // namespace warpfit
