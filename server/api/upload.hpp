#pragma once

#include <cstddef>
#include <string>

#include "protocol/core_json.hpp"
#include "spec/spec.hpp"

/// A spec with its files as JSON: `{"spec": TEXT, "files": {PATH: TEXT or {"base64": TEXT}}}`.
namespace warpfit {

constexpr std::size_t max_upload_bytes = std::size_t{256} << 20;

/// The bytes of one file, which messages call `path`. Throws InputError.
std::string read_file_json(const Json& file, const std::string& path);

Json file_json(const std::string& bytes);

Json upload_json(const SpecFiles& files);

/// Checks the upload and its spec. The spec may also be an object; since the order of its members
/// counts and Json forgets it, that is read again from `body`, in which the upload is at the JSON
/// pointer `where`. Throws InputError.
Spec read_upload(const Json& upload, const std::string& body, const std::string& where);

}  // namespace warpfit
