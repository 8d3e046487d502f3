#pragma once

#include <optional>
#include <string>

#include "compile/compile_pool.hpp"
#include "spec/spec.hpp"

/// What can be said of a config without running it.
namespace warpfit {

/// Why the config cannot launch whatever the compiler makes of it, if that is so.
std::optional<Trial> refuse_before_compiling(const Spec& spec, const DeviceInfo& device,
                                             const Size& size, const Config& config);

/// Adds the variant, the versions and, where the model knows the device, occupancy and limiters.
void add_facts(Trial& trial, const DeviceInfo& device, const Build& build);

/// The launch that a config's formulas give, whatever the constraints; nothing if one fails.
std::optional<Launch> launch_by_formulas(const Spec& spec, const Size& size, const Config& config,
                                         const DeviceFacts& facts);

}  // namespace warpfit
