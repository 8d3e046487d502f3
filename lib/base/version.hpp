#pragma once

#include <string_view>

namespace warpfit {

std::string_view version();

}  // namespace warpfit
