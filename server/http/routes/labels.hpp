#pragma once

#include <string>

#include "http/route.hpp"
#include "store/label.hpp"

namespace warpfit::http {

/// Throws InputError.
Label label_of(const Request& request);

/// Writes a change that was made to the daemon's log, with who asked for it.
void log_change(const std::string& what, const Label& label);

}  // namespace warpfit::http
