#pragma once

#include <nlohmann/json.hpp>

#include "draft/draft.hpp"
#include "draft/problem.hpp"

namespace warpfit::draft {

using OrderedJson = nlohmann::ordered_json;

/// A number where it is constant, and otherwise an expression.
OrderedJson formula_of(const Polynomial& value);

/// A spec's `arguments`. Throws InputError for a type that a spec cannot describe.
OrderedJson draft_arguments(const Usage& usage, const Problem& problem, const LaunchSite& site,
                            std::vector<Guess>& guesses);

}  // namespace warpfit::draft
