#pragma once

#include "protocol/core_json.hpp"
#include "store/merge.hpp"
#include "store/profiles.hpp"
#include "store/sweeps.hpp"
#include "store/upkeep.hpp"

/// What the routes and the CLI both say about the store's contents.
namespace warpfit {

void to_json(Json& json, const KernelEntry& kernel);
void to_json(Json& json, const Deleted& deleted);
/// With a null `progress`.
void to_json(Json& json, const QueuedSweep& sweep);

/// Its document, with its id, command and time.
void to_json(Json& json, const StoredProfile& profile);
void to_json(Json& json, const Merged& merged);

}  // namespace warpfit
