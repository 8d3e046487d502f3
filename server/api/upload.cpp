#include "api/upload.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/mapped_file.hpp"

namespace warpfit {
namespace {

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

const unsigned char* bytes_of(const std::string& text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

std::string to_base64(const std::string& bytes) {
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    text.resize(EVP_EncodeBlock(bytes_of(text), bytes_of(bytes), static_cast<int>(bytes.size())));
    return text;
}

std::string from_base64(const Field& field) {
    std::string text = field.string();
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
    const std::size_t padding = text.size() - std::min(text.find('='), text.size());
    std::string bytes(text.size() / 4 * 3, '\0');
    if (text.size() % 4 != 0 || padding > 2 || (padding > 0 && !text.ends_with('=')) ||
        EVP_DecodeBlock(bytes_of(bytes), bytes_of(text), static_cast<int>(text.size())) !=
            std::ssize(bytes)) {
        field.refuse("not base64");
    }
    bytes.resize(bytes.size() - padding);
    return bytes;
}

std::string spec_text(const Field& spec) {
    if (spec.is(Field::Kind::string)) {
        return spec.string();
    }
    std::string text = spec.json();
    if (!spec.is(Field::Kind::object) || text.size() > max_spec_bytes) {
        spec.refuse("must be a kernel.json of at most 1 MiB, as an object or as text");
    }
    return text;
}

}  // namespace

std::string read_file_json(const Field& file) {
    if (file.is(Field::Kind::string)) {
        return file.string();
    }
    file.allow_only({"base64"});
    return from_base64(file.at("base64"));
}

Json file_json(const std::string& bytes) {
    const bool plain = std::ranges::all_of(bytes, [](unsigned char letter) {
        return (letter >= ' ' && letter < 127) || letter == '\n' || letter == '\t';
    });
    return plain ? Json(bytes) : Json{{"base64", to_base64(bytes)}};
}

Json upload_json(const SpecFiles& files) {
    Json upload = {{"origin", files.origin}, {"spec", files.text}, {"files", Json::object()}};
    for (const auto& [path, bytes] : files.files) {
        upload["files"][path] = file_json(bytes);
    }
    std::uintmax_t data_bytes = 0;
    for (const auto& [path, link] : files.linked) {
        const MappedFile file(link.path);
        // Base64 takes four bytes for three.
        if (data_bytes += file.bytes().size(); data_bytes > max_upload_bytes / 4 * 3) {
            throw InputError(
                fmt::format("{}: with {}, the data is too large to send, at over {} MiB; run "
                            "`warpfit register` "
                            "on the daemon's machine, where the files are read in place",
                            files.origin, link.path, max_upload_bytes / 4 * 3 >> 20));
        }
        upload["files"][path] = file_json(std::string(file.bytes()));
    }
    return upload;
}

Spec read_upload(const Field& upload) {
    upload.allow_only({"origin", "spec", "files"});
    SpecFiles files{.origin = upload.string_at("origin").value_or("kernel.json").substr(0, 1000)};
    if (const Field* given = upload.find("files")) {
        if (!given->is(Field::Kind::object) || given->members().size() > 10'000) {
            given->refuse("must be an object with at most 10000 paths and their contents");
        }
        for (const Field& file : given->members()) {
            files.files[file.key()] = read_file_json(file);
        }
    }
    files.text = spec_text(upload.at("spec"));
    return parse_spec(std::move(files), Trust::uploaded);
}

}  // namespace warpfit
