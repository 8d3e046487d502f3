#pragma once

#include <string>

#include "store/label.hpp"

/// A label travels in the header `Warpfit-Label`, as a JSON object, which daemons of earlier
/// releases ignore.
namespace warpfit {

std::string label_header(const Label& label);

/// An empty header gives an empty label. Throws InputError.
Label read_label_header(const std::string& header);

}  // namespace warpfit
