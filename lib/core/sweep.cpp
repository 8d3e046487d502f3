#include "core/sweep.hpp"

#include <array>

#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::array<std::string_view, 4> phases = {"waiting", "compiling", "searching",
                                                    "confirming"};

}  // namespace

std::string_view to_string(SweepPhase phase) { return phases.at(static_cast<int>(phase)); }

SweepPhase parse_sweep_phase(std::string_view name) {
    return parse_name<SweepPhase>("phase", name, phases);
}

}  // namespace warpfit
