#pragma once

#include "command.hpp"
#include "protocol/core_json.hpp"
#include "store/merge.hpp"

namespace warpfit::cli {

/// Merges a store into the user's or the daemon's, and returns the counts of what was new.
Json merge_from(const Globals& globals, Store& source, const MergeOptions& options);

}  // namespace warpfit::cli
