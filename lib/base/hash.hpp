#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpfit {

/// 32 hex digits that identify the bytes (XXH3-128). Stored in databases, so it never changes.
/// It detects edits and damage; it is no defence against forgery.
std::string content_hash(std::string_view bytes);

/// The content hash of a file of any size, in little memory. Throws InputError.
std::string file_hash(const std::filesystem::path& path);

/// The content hash of a sequence of parts, in which the borders between the parts count.
class Hasher {
public:
    Hasher& add(std::string_view part) { return add_hash(content_hash(part)); }
    /// Adds a part whose content hash is known.
    Hasher& add_hash(std::string_view hash) {
        digests_ += hash;
        return *this;
    }
    std::string hash() const { return content_hash(digests_); }

private:
    std::string digests_;
};

}  // namespace warpfit
