#pragma once

#include "plans/pinning.hpp"

namespace warpfit {

/// What was done to a kernel, and by whom, as `{"kernel", "hash", "device", "versions", "changes",
/// "pins", "events"}`. `changes` are registrations, drafts, merges and deletions. `events` are each
/// sweep's winner, each pin and each unpinning. Of each list the latest 1000 are given, of every
/// version or of the target's. `pins` are those in force.
///
/// The target's device may also be an id, or empty. A deleted kernel has only `changes`, and a null
/// `hash`. Throws NotFound or InputError.
Json history_json(Store& store, const PinTarget& target);

}  // namespace warpfit
