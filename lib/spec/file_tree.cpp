#include "spec/file_tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/mapped_file.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_files = 1024;
constexpr std::size_t max_path_length = 1024;
constexpr std::uint64_t max_text_bytes = std::uint64_t{16} << 20;
constexpr std::uint64_t max_total_bytes = std::uint64_t{512} << 20;
/// A data file up to this size is stored with the spec, which then outlives it.
constexpr std::uint64_t max_embedded_data_bytes = std::uint64_t{16} << 20;
constexpr std::string_view spec_copy = "/kernel.json";

bool is_inside(const std::string& path, const std::string& folder) {
    return folder.empty() || path.starts_with(folder + "/");
}

/// Shortens `root` until it is `path` or holds it.
void widen(std::string& root, const std::string& path) {
    while (path != root && !is_inside(path, root)) {
        root.resize(folder_of(root).size());
    }
}

void check_npy(std::string_view bytes, std::string_view name) {
    if (!bytes.starts_with("\x93NUMPY")) {
        throw InputError(fmt::format("{} is not a .npy file; write it with numpy.save", name));
    }
}

}  // namespace

std::optional<std::string> join_path(std::string_view folder, std::string_view name) {
    const bool odd = std::ranges::any_of(
        name, [](unsigned char letter) { return letter < ' ' || letter == '\\' || letter == '"'; });
    if (name.empty() || name.size() > max_path_length || name.starts_with('/') || odd) {
        return std::nullopt;
    }
    std::string path = (fs::path(folder) / name).lexically_normal().string();
    if (path == ".." || path.starts_with("../")) {
        return std::nullopt;
    }
    if (path == "." || path.ends_with('/')) {
        path.pop_back();
    }
    return path;
}

std::string_view folder_of(std::string_view path) {
    const auto slash = path.rfind('/');
    return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string normalised_text(std::string_view text) {
    while (without_bom(text).size() != text.size()) {
        text = without_bom(text);
    }
    std::string result(text);
    if (text.find('\r') != std::string_view::npos) {
        result.clear();
        for (std::size_t at = 0; at < text.size(); ++at) {
            if (!text.substr(at).starts_with("\r\n")) {
                result += text[at] == '\r' ? '\n' : text[at];
            }
        }
    }
    return result;
}

FileTree::FileTree(const fs::path& folder, std::map<std::string, std::string> given)
    : on_disk_(true),
      trust_(Trust::local),
      folder_(fs::canonical(folder.empty() ? "." : folder).relative_path()),
      root_(folder_) {
    for (auto& [name, bytes] : given) {
        unused_[join_path(folder_, name).value()] = std::move(bytes);
    }
}

FileTree::FileTree(std::map<std::string, std::string> files,
                   std::map<std::string, LinkedFile> linked, Trust trust)
    : on_disk_(false), trust_(trust), unused_(std::move(files)) {
    if (trust == Trust::local) {
        unused_links_ = std::move(linked);
    }
    if (unused_.size() > max_files + 1) {
        throw InputError(fmt::format("more than {} files", max_files));
    }
    for (const auto& [path, bytes] : unused_) {
        if (join_path("", path) != path) {
            throw InputError(fmt::format(
                "the file name \"{:.128}\" is not a plain relative path such as \"include/tile.h\"",
                printable(path)));
        }
        const auto below = unused_.lower_bound(path + "/");
        if (below != unused_.end() && is_inside(below->first, path)) {
            throw InputError(fmt::format("\"{}\" is both a file and a folder", path));
        }
        if (path.ends_with(spec_copy)) {
            if (!folder_.empty()) {
                throw InputError("more than one of the files is a kernel.json");
            }
            folder_ = folder_of(path);
        }
    }
}

std::string FileTree::shown(const std::string& path) const {
    return folder_.empty() ? path : fs::path(path).lexically_relative(folder_).string();
}

std::optional<std::string> FileTree::locate(std::string_view name) {
    const bool absolute = name.starts_with('/');
    auto path = absolute ? join_path("", name.substr(1)) : join_path(folder_, name);
    if (!path) {
        return std::nullopt;
    }
    // An upload may keep its author's absolute names, but only for what came with it.
    if (absolute && trust_ == Trust::uploaded) {
        const auto is_meant = [&](const auto& file) {
            return file.first == *path || is_inside(file.first, *path);
        };
        if (folder_.empty() ||
            (std::ranges::none_of(unused_, is_meant) && std::ranges::none_of(used_, is_meant))) {
            return std::nullopt;
        }
    }
    widen(root_, absolute ? "" : *path);
    return path;
}

std::optional<std::string> FileTree::locate_on_disk(std::string_view name) {
    const bool absolute = name.starts_with('/');
    const auto path = absolute ? join_path("", name.substr(1)) : join_path(folder_, name);
    if (!absolute) {
        root_.clear();  // Only then do the stored paths tell where the spec's folder is.
    }
    return path && trust_ == Trust::local ? std::optional("/" + *path) : std::nullopt;
}

std::optional<std::string> FileTree::take(const std::string& path, std::uint64_t max_bytes) {
    if (on_disk_ && !unused_.contains(path)) {
        std::error_code ignored;
        const bool exists = fs::is_regular_file("/" + path, ignored);
        return exists ? std::optional(read_file("/" + path, max_bytes)) : std::nullopt;
    }
    auto file = unused_.extract(path);
    if (file && file.mapped().size() > max_bytes) {
        throw InputError(fmt::format("{}: the file is larger than the limit of {} bytes",
                                     shown(path), max_bytes));
    }
    return file ? std::optional(std::move(file.mapped())) : std::nullopt;
}

const std::string* FileTree::find(const std::string& path, Content content) {
    auto known = used_.find(path);
    if (known == used_.end()) {
        auto bytes = take(path, content == Content::text ? max_text_bytes : max_total_bytes);
        if (!bytes) {
            return nullptr;
        }
        used_bytes_ += bytes->size();
        if (used_.size() == max_files || used_bytes_ > max_total_bytes) {
            throw InputError(fmt::format(
                "a kernel may have {} files, of {} MiB in all; name a large library's include "
                "folder with -isystem, which leaves its headers out",
                max_files, max_total_bytes >> 20));
        }
        known = used_.emplace(path, std::move(*bytes)).first;
    }
    if (content == Content::text && texts_.insert(path).second) {
        if (known->second.find('\0') != std::string::npos) {
            throw InputError(
                fmt::format("{} holds NUL bytes; save a source as UTF-8, and give a prebuilt "
                            "kernel the extension of its format",
                            shown(path)));
        }
        known->second = normalised_text(known->second);
    }
    return &known->second;
}

std::string FileTree::require_path(std::string_view name) {
    auto path = locate(name);
    if (!path) {
        throw InputError(fmt::format(
            "\"{:.128}\" must be a relative path among the kernel's files, with forward slashes",
            printable(name)));
    }
    return std::move(*path);
}

std::string FileTree::require(std::string_view name, Content content) {
    std::string path = require_path(name);
    if (find(path, content) == nullptr) {
        std::vector<std::string> siblings;
        siblings.reserve(unused_.size());
        std::error_code ignored;
        for (const auto& file : unused_) {
            siblings.push_back(shown(file.first));
        }
        for (const auto& entry :
             fs::directory_iterator(on_disk_ ? "/" + std::string(folder_of(path)) : "", ignored)) {
            siblings.push_back(shown(entry.path().relative_path()));
        }
        throw InputError(
            fmt::format("there is no file \"{}\"{}", name, did_you_mean(shown(path), siblings)));
    }
    return path;
}

bool FileTree::take_link(const std::string& path) {
    links_.insert(unused_links_.extract(path));
    return links_.contains(path);
}

std::string FileTree::require_data(std::string_view name) {
    std::string path = require_path(name);
    std::error_code absent;
    const bool large = on_disk_ && !unused_.contains(path) && !used_.contains(path) &&
                       fs::file_size("/" + path, absent) > max_embedded_data_bytes && !absent;
    if (large && !links_.contains(path)) {
        check_npy(MappedFile("/" + path).bytes(), name);
        links_[path] = {"/" + path, file_hash("/" + path)};
    }
    if (!take_link(path)) {
        check_npy(bytes(require(name, Content::binary)), name);
    }
    return path;
}

std::string FileTree::link_data(std::string_view name) {
    std::string path = require_path(name);
    if (on_disk_ && !unused_.contains(path) && !used_.contains(path)) {
        links_.try_emplace(path, LinkedFile{"/" + path});
    } else if (!take_link(path)) {
        find(path, Content::binary);
    }
    return path;
}

std::string FileTree::hash_of(const std::string& path) const {
    const auto link = links_.find(path);
    return link != links_.end() ? link->second.hash : content_hash(bytes(path));
}

SpecFiles FileTree::release(const std::string& spec_text) && {
    for (const auto& file : used_) {
        widen(root_, file.first);
    }
    if (root_ != folder_) {
        used_[folder_ + std::string(spec_copy)] = spec_text;
    }
    const std::size_t skipped = root_.empty() ? 0 : root_.size() + 1;
    SpecFiles released;
    for (auto& [path, bytes] : used_) {
        released.files[path.substr(skipped)] = std::move(bytes);
    }
    for (auto& [path, link] : links_) {
        released.linked[path.substr(std::min(skipped, path.size()))] = std::move(link);
    }
    return released;
}

}  // namespace warpfit
