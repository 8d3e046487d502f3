#pragma once

#include <string_view>

namespace warpfit {

/// How a search chooses the next configs to try.
enum class Strategy { guided, random, exhaustive };

std::string_view to_string(Strategy strategy);
/// Throws InputError.
Strategy parse_strategy(std::string_view name);

}  // namespace warpfit
