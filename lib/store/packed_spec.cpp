#include "store/packed_spec.hpp"

#include "protocol/core_json.hpp"

namespace warpfit {

// MessagePack, whose strings may hold any bytes.
std::string pack_spec_files(const SpecFiles& files) {
    Json packed = {{"origin", files.origin}, {"text", files.text}, {"files", files.files}};
    for (const auto& [name, link] : files.linked) {
        packed["linked"][name] = {{"path", link.path}, {"hash", link.hash}};
    }
    std::string bytes;
    Json::to_msgpack(packed, bytes);
    return bytes;
}

SpecFiles unpack_spec_files(const std::string& bytes) {
    Json packed = Json::from_msgpack(bytes);
    SpecFiles files{packed.at("origin"), packed.at("text"), packed.at("files")};
    for (const auto& [name, link] : packed["linked"].items()) {
        files.linked[name] = {link.at("path"), link.at("hash")};
    }
    return files;
}

}  // namespace warpfit
