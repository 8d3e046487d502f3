#pragma once

#include <optional>

#include "spec/space.hpp"

namespace warpfit {

/// The config that a user of the occupancy API would launch: the default, with its block brought as
/// near to `suggested_block` threads as the space allows, and otherwise changed as little as can
/// be.
std::optional<Config> occupancy_pick(const Spec& spec, const Space& space, const Size& size,
                                     const DeviceFacts& facts, int suggested_block);

}  // namespace warpfit
