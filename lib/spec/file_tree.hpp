#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "spec/spec.hpp"

namespace warpfit {

/// The path of `name` as seen from `folder`, normalised. Nothing if `name` is absolute, holds odd
/// characters or climbs out of the tree. The tree's root is the empty folder.
std::optional<std::string> join_path(std::string_view folder, std::string_view name);
std::string_view folder_of(std::string_view path);

/// Where a spec's files come from: the disk, or an upload. It keeps those that were asked for.
class FileTree {
public:
    enum class Content { text, binary };

    /// The whole disk, with the spec in `folder`. Given files hide those in that folder.
    FileTree(const std::filesystem::path& folder, std::map<std::string, std::string> given);
    /// Only these files; an upload's links are dropped. Throws InputError for a path that is not
    /// normalised, or for too many files.
    FileTree(std::map<std::string, std::string> files, std::map<std::string, LinkedFile> linked,
             Trust trust);

    Trust trust() const { return trust_; }
    /// The spec's own folder.
    const std::string& folder() const { return folder_; }
    /// What messages call a path.
    std::string shown(const std::string& path) const;

    /// The path of a file or folder that the spec names, whether or not it is there. Nothing if the
    /// name leads out of the tree.
    std::optional<std::string> locate(std::string_view name);
    /// The same as an absolute path on this machine, for a local spec.
    std::optional<std::string> locate_on_disk(std::string_view name);

    /// The file's bytes, or null if there is none. Text loses its BOM and its CRs.
    /// Throws InputError past the limits.
    const std::string* find(const std::string& path, Content content);
    /// The path of a file that the spec names. Throws InputError if there is none.
    std::string require(std::string_view name, Content content);
    const std::string& bytes(const std::string& path) const { return used_.at(path); }

    /// The path of a .npy file that the spec's hash covers. A large one is linked. Throws
    /// InputError.
    std::string require_data(std::string_view name);
    /// The path of a data set's file, which is neither read nor looked for. Throws InputError.
    std::string link_data(std::string_view name);
    /// The content hash of a file that require_data() gave.
    std::string hash_of(const std::string& path) const;

    /// The files that were asked for; `origin` and `text` are left empty.
    SpecFiles release(const std::string& spec_text) &&;

private:
    std::string require_path(std::string_view name);
    std::optional<std::string> take(const std::string& path, std::uint64_t max_bytes);
    bool take_link(const std::string& path);

    bool on_disk_;
    Trust trust_;
    std::string folder_;
    std::string root_;  ///< The deepest folder that holds all that was located.
    std::map<std::string, std::string> unused_;
    std::map<std::string, std::string> used_;
    std::map<std::string, LinkedFile> unused_links_;
    std::map<std::string, LinkedFile> links_;
    std::set<std::string> texts_;  ///< The used files that have been normalised.
    std::uint64_t used_bytes_ = 0;
};

/// The text without a BOM, and with LF for each CRLF or CR.
std::string normalised_text(std::string_view text);

}  // namespace warpfit
