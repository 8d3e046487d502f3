#include "options/kernel_name.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "formats/any_spec.hpp"

namespace warpfit::cli {
namespace {

bool is_spec_path(const std::string& text) {
    std::error_code absent;
    return text.find('/') != text.npos || text == "." || text == ".." ||
           (lower_case(text).ends_with(".json") && std::filesystem::exists(text, absent));
}

std::string checked_hash(const std::string& hash, const std::string& origin) {
    std::string lower = lower_case(hash);
    if (lower.empty() || lower.find_first_not_of("0123456789abcdef") != lower.npos) {
        throw InputError(fmt::format(
            "{}: a version is named by the start of its hash, as `warpfit history` prints it",
            origin));
    }
    return lower;
}

}  // namespace

KernelName parse_kernel_name(const std::string& text, const std::string& hash) {
    KernelName kernel{.name = text};
    if (is_spec_path(text)) {
        const Spec spec = load_any_spec(text);
        kernel = {spec.name, spec.hash, spec_folder(text)};
    } else if (const std::size_t at = text.find('@'); at != text.npos) {
        kernel = {text.substr(0, at), checked_hash(text.substr(at + 1), text)};
    }
    if (!hash.empty()) {
        if (!kernel.version.empty()) {
            throw InputError(text + " names a version already, so --hash cannot");
        }
        kernel.version = checked_hash(hash, "--hash " + hash);
    }
    return kernel;
}

Option name_option(std::string& name) {
    return {"NAME", &name, "The kernel; NAME@HASH or a spec's path picks a version", "", true};
}

Option hash_option(std::string& hash) {
    return {"--hash", &hash, "The version whose hash starts with this", "HASH"};
}

Option note_option(std::string& note) {
    return {"--note", &note, "Recorded with your user, host and git commit", "TEXT"};
}

std::filesystem::path spec_folder(const std::string& path) {
    return std::filesystem::absolute(spec_file(path)).parent_path();
}

}  // namespace warpfit::cli
