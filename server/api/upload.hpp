#pragma once

#include <cstddef>
#include <string>

#include "protocol/core_json.hpp"
#include "protocol/field.hpp"
#include "spec/spec.hpp"

/// A spec with its files as JSON: `{"spec": TEXT, "files": {PATH: TEXT or {"base64": TEXT}}}`.
namespace warpfit {

constexpr std::size_t max_upload_bytes = std::size_t{256} << 20;

/// Of a store's file that is sent as it is.
constexpr const char* store_media_type = "application/vnd.sqlite3";

/// The bytes of one file. Throws InputError.
std::string read_file_json(const Field& file);

Json file_json(const std::string& bytes);

Json upload_json(const SpecFiles& files);

/// Checks the upload and its spec, which may also be an object. Throws InputError.
Spec read_upload(const Field& upload);

}  // namespace warpfit
