#pragma once

#include <filesystem>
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

private:
    std::string_view mapped_;
    std::string copy_;
};

}  // namespace warpfit
