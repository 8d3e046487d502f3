#include "api/upload.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>

#include "base/error.hpp"
#include "protocol/fields.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_spec_object_bytes = std::size_t{1} << 20;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

const unsigned char* bytes_of(const std::string& text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

std::string to_base64(const std::string& bytes) {
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    text.resize(EVP_EncodeBlock(bytes_of(text), bytes_of(bytes), static_cast<int>(bytes.size())));
    return text;
}

std::optional<std::string> from_base64(const std::string& text) {
    const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> context(
        EVP_ENCODE_CTX_new(), EVP_ENCODE_CTX_free);
    std::string bytes(text.size(), '\0');
    int most = 0;
    int rest = 0;
    EVP_DecodeInit(context.get());
    // OpenSSL takes a hyphen for the end of a PEM block, and would drop what follows it.
    if (text.find('-') != std::string::npos ||
        EVP_DecodeUpdate(context.get(), bytes_of(bytes), &most, bytes_of(text),
                         static_cast<int>(text.size())) < 0 ||
        EVP_DecodeFinal(context.get(), bytes_of(bytes) + most, &rest) < 0) {
        return std::nullopt;
    }
    bytes.resize(most + rest);
    return bytes;
}

std::string spec_text(const Fields& fields, const std::string& body, const std::string& where) {
    const Json& spec = fields.require("spec");
    if (spec.is_string()) {
        return spec;
    }
    if (!spec.is_object() || dump_json(spec).size() > max_spec_object_bytes) {
        fields.refuse("spec", "must be a kernel.json of at most 1 MiB, as an object or as text");
    }
    using Ordered = nlohmann::ordered_json;
    return Ordered::parse(body).at(Ordered::json_pointer(where + "/spec")).dump();
}

}  // namespace

std::string read_file_json(const Json& file, const std::string& path) {
    if (file.is_string()) {
        return file;
    }
    const Fields fields(file, path, {"base64"});
    std::optional<std::string> bytes = from_base64(fields.required_text("base64"));
    if (!bytes) {
        fields.refuse("base64", "not base64");
    }
    return std::move(*bytes);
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
    return upload;
}

Spec read_upload(const Json& upload, const std::string& body, const std::string& where) {
    const Fields fields(upload, where.substr(where.empty() ? 0 : 1), {"origin", "spec", "files"});
    SpecFiles files{.origin = fields.text("origin").value_or("kernel.json").substr(0, 1000)};
    if (const Json* given = fields.find("files")) {
        if (!given->is_object() || given->size() > 10'000) {
            fields.refuse("files", "must be an object with at most 10000 paths and their contents");
        }
        for (const auto& [path, file] : given->items()) {
            files.files[path] =
                read_file_json(file, fmt::format("{}[\"{:.200}\"]", fields.path_of("files"), path));
        }
    }
    files.text = spec_text(fields, body, where);
    return parse_spec(std::move(files), Trust::uploaded);
}

}  // namespace warpfit
