#pragma once

#include <string>

#include "api/kept_files.hpp"
#include "protocol/field.hpp"

namespace warpfit {

struct UploadedBinary {
    std::string origin;
    Binary binary;
};

/// Reads a request's `file` and `origin`. A file is anyone's bytes, which may take gigabytes to
/// unpack, so the daemon leaves a request with one to a worker. Throws InputError.
UploadedBinary read_uploaded_binary(const Field& request);

/// The JSON that answers a request to `POST /v1/occupancy`. `kept` is the file that its `file_id`
/// names. Throws InputError.
std::string answer_occupancy_request(const Field& request, const KeptFile* kept = nullptr);

}  // namespace warpfit
