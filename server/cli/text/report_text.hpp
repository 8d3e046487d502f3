#pragma once

#include <string>

#include "protocol/core_json.hpp"

namespace warpfit::cli {

/// A report document, from the store or from a daemon, for a terminal.
std::string report_text(const Json& report);

}  // namespace warpfit::cli
