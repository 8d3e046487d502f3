#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/spec.hpp"

namespace warpfit {

/// How the spec's arguments differ from the compiled kernel's parameters, of which the compiler may
/// have told the types, and the driver the sizes. Nothing if they agree as far as is known.
std::optional<std::string> signature_mismatch(const Spec& spec, Backend backend,
                                              const std::optional<std::vector<std::string>>& types,
                                              const std::optional<std::vector<std::size_t>>& sizes);

/// The same for one launch of a pipeline, which the function above passes unseen.
std::optional<std::string> step_mismatch(const Spec& spec, const Step& step,
                                         const std::optional<std::vector<std::size_t>>& sizes);

}  // namespace warpfit
