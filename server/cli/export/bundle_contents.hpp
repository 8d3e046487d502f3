#pragma once

#include <string>

#include "protocol/core_json.hpp"
#include "select/bundle.hpp"

namespace warpfit::cli {

/// Throws InputError.
Bundle read_bundle(const std::string& file);

/// A list with `{"name", "hash", "device", "sizes", "pins", "variants", "bytes"}` for each table.
/// `sizes` are those with a winner, and `bytes` those of its compiled variants.
Json bundle_contents(const Bundle& bundle);

/// That list as a table.
std::string bundle_text(const Json& contents);

}  // namespace warpfit::cli
