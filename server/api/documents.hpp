#pragma once

#include "protocol/core_json.hpp"
#include "store/deletion.hpp"
#include "store/merge.hpp"
#include "store/profiles.hpp"
#include "store/sweeps.hpp"
#include "store/upkeep.hpp"

/// What the routes and the CLI both say about the store's contents.
namespace warpfit {

void to_json(Json& json, const KernelEntry& kernel);
void to_json(Json& json, const VersionContents& version);
/// The counts. The lists `removed` and `kept` come too if asked for, or if a version was kept.
Json deletion_json(const Deleted& deleted, bool with_lists);
/// With a null `progress`.
void to_json(Json& json, const QueuedSweep& sweep);

/// Its document, with its id, command and time.
void to_json(Json& json, const StoredProfile& profile);
void to_json(Json& json, const Merged& merged);

}  // namespace warpfit
