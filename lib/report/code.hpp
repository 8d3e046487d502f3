#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/trial.hpp"
#include "spec/spec.hpp"

namespace warpfit {

struct Snippet {
    std::string title;
    std::string text;
};

/// Code that uses a winner. Without a spec there is only its config to give.
std::vector<Snippet> code_to_copy(const std::optional<Spec>& spec, Backend backend,
                                  const Trial& winner);

/// For a launch that was tuned inside a program or from a capture, and so has no spec: the values
/// in which the winner differs from the program's own. Nothing if it differs in none.
std::vector<Snippet> changes_to_make(const Config& winner, const Config& original);

}  // namespace warpfit
