#pragma once

#include <string>

#include "protocol/field.hpp"

namespace warpfit {

/// The JSON that answers a request to `POST /v1/occupancy`. Throws InputError. A `file` is anyone's
/// bytes, which may take gigabytes to unpack, so the daemon leaves a request with one to a worker.
std::string answer_occupancy_request(const Field& request);

}  // namespace warpfit
