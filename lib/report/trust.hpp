#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/summary.hpp"
#include "store/trial_table.hpp"

namespace warpfit {

/// One reason to trust a result, or not to.
struct TrustFlag {
    enum class Level { warning, note, ok };

    std::string topic;
    Level level = Level::ok;
    std::string text;
};

/// A verdict's notes on what the check of outputs could not show.
std::vector<std::string> output_doubts(const Verdict& verdict);

/// Warnings first. `spec` is that of the series' version, if it has one.
std::vector<TrustFlag> trust_flags(const SeriesSummary& summary, const TrialTable& table,
                                   const std::optional<Spec>& spec);

}  // namespace warpfit
