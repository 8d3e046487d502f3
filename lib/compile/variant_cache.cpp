#include "compile/variant_cache.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/version.hpp"
#include "worker/messages.hpp"

namespace warpfit {
namespace {

namespace fs = std::filesystem;

/// A file is the hash of the rest, a line of JSON, and the binary. The format's version is part of
/// each key, so files of other versions are never opened and age out.
constexpr std::string_view format = "variant 2";
constexpr std::size_t hash_digits = 32;

std::int64_t configured_bytes() {
    const std::string text = environment_variable("WARPFIT_CACHE_MB");
    std::uint32_t megabytes = 1024;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
    if (!text.empty() && (error != std::errc() || end != text.data() + text.size())) {
        throw InputError("WARPFIT_CACHE_MB: \"" + text + "\" is not a whole number of megabytes");
    }
    return std::int64_t{megabytes} << 20;
}

}  // namespace

VariantCache::VariantCache() : VariantCache(cache_folder() / "variants", configured_bytes()) {}

VariantCache::VariantCache(fs::path folder, std::int64_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes) {}

VariantCache::~VariantCache() {
    if (bytes_since_trim_ > 0) {
        trim();
    }
}

std::string VariantCache::key(const CompileRequest& request, const std::string& toolchain) {
    Message message;
    Hasher hasher;
    hasher.add(format).add(version()).add(toolchain).add(dump_json(pack(request, message)));
    for (const std::string& blob : message.blobs) {
        hasher.add(blob);
    }
    return hasher.hash();
}

std::optional<Compiled> VariantCache::find(const std::string& key) const {
    std::string bytes;
    try {
        bytes = read_file(folder_ / key, max_bytes_);
    } catch (const InputError&) {
        return std::nullopt;
    }
    const std::string_view body =
        std::string_view(bytes).substr(std::min(hash_digits, bytes.size()));
    if (!bytes.starts_with(content_hash(body))) {
        return std::nullopt;
    }
    std::error_code ignored;
    fs::last_write_time(folder_ / key, fs::file_time_type::clock::now(), ignored);
    const std::size_t line = body.find('\n');
    Message message{.blobs = {std::string(body.substr(line + 1))}};
    return unpack_compiled(Json::parse(body.substr(0, line)), message);
}

void VariantCache::put(const std::string& key, const Compiled& compiled) {
    if (!compiled.variant || max_bytes_ == 0) {
        return;
    }
    Message message;
    std::string body = dump_json(pack(compiled, message)) + '\n';
    body += message.blobs.at(0);
    try {
        write_file(folder_ / key, content_hash(body) + body, 0600);
    } catch (const Failure&) {
        return;
    }
    bytes_since_trim_ += std::ssize(body);
    if (bytes_since_trim_ > max_bytes_ / 8) {
        trim();
    }
}

void VariantCache::trim() noexcept {
    bytes_since_trim_ = 0;
    struct File {
        fs::file_time_type used;
        std::uintmax_t bytes;
        fs::path path;
    };
    std::vector<File> files;
    std::error_code error;
    for (fs::directory_iterator at(folder_, error), end; at != end; at.increment(error)) {
        File file{at->last_write_time(error), at->file_size(error), at->path()};
        if (!error) {
            files.push_back(std::move(file));
        }
    }
    std::ranges::sort(files, std::greater{}, &File::used);
    std::int64_t kept = 0;
    for (const File& file : files) {
        kept += static_cast<std::int64_t>(file.bytes);
        if (kept > max_bytes_) {
            fs::remove(file.path, error);
        }
    }
}

}  // namespace warpfit
