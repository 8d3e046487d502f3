#pragma once

#include "core/launch.hpp"
#include "draft/arguments.hpp"

namespace warpfit::draft {

/// Completes a spec that has its name, sources, entry and options.
Draft complete_spec(OrderedJson spec, const Outline& outline, const Function& kernel,
                    const TypeScope& types, const std::vector<Input>& parameters,
                    const KernelResources& resources);

}  // namespace warpfit::draft
