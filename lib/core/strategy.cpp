#include "core/strategy.hpp"

#include <array>

#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::array<std::string_view, 3> strategies = {"guided", "random", "exhaustive"};

}  // namespace

std::string_view to_string(Strategy strategy) { return strategies.at(static_cast<int>(strategy)); }

Strategy parse_strategy(std::string_view name) {
    return parse_name<Strategy>("strategy", name, strategies);
}

}  // namespace warpfit
