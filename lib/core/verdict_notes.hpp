#pragma once

#include <string_view>

namespace warpfit {

/// A verdict's note that starts with this tells how its sweep went, such as why no counters were
/// read. Any other note is a doubt about whether the winner's output is right.
constexpr std::string_view remark_prefix = "Note: ";

}  // namespace warpfit
