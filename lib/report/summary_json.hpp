#pragma once

#include <optional>

#include "protocol/core_json.hpp"
#include "report/summary.hpp"

namespace warpfit {

void to_json(Json& json, const Gain& gain);

/// A trial without a compiler's log, and with its figures worded in `text`. Null for none.
Json worded_trial(std::optional<Trial> trial);

/// Holds no compiler's log, so it may be shown for any kernel.
void to_json(Json& json, const SeriesSummary& summary);

/// Whether the reason of a trial with this status may quote the kernel's source.
constexpr bool may_quote_source(TrialStatus status) {
    return status == TrialStatus::compile_failed || status == TrialStatus::crashed;
}

}  // namespace warpfit
