#pragma once

#include <optional>
#include <span>
#include <string>

#include "tune/size_sweep.hpp"

/// A probe checks and briefly times a size's servable configs at another size, which is not tuned.
namespace warpfit {

/// Whether the trial's config keeps the constraints and the device's limits at a size.
bool can_launch(const SweepContext& context, const Size& size, const Trial& trial);

/// Whether the spec's data files, if it has any, suit a size.
bool has_data(const Spec& spec, const Size& size);

/// Whether the default config can launch at a size, and so can a trial's that is still unchecked,
/// or has no time there.
bool is_worth_probing(const SweepContext& context, const Size& size, std::span<const Trial> trials);

/// Sets `awkward` of those trials, and adds to their `probes_us`. If the device cannot be prepared
/// for the problem, it returns the reason instead.
std::optional<std::string> probe(const SweepContext& context, const Problem& problem,
                                 std::span<Trial> trials);

}  // namespace warpfit
