#pragma once

#include <string>

#include "core/sweep.hpp"
#include "protocol/core_json.hpp"
#include "store/store.hpp"

namespace warpfit {

/// How a series' winner compares with the last version's, for the same problem timed in the same
/// way. For a draft, the last version is the current one; for any other, the latest before it that
/// has such a winner. Null if there is none, else `{"version", "series", "config", "time_us",
/// "ratio", "significant", "text"}`, where `ratio` is the new time over the old.
Json last_version_json(Store& store, const std::string& kernel, const SeriesKey& key);

/// A list of the same for each size of a sweep.
Json last_versions_of(Store& store, const SweepResult& result);

/// Puts such a list into the sweep's JSON, as the `last_version` of each of its results.
void add_last_versions(Json& sweep, const Json& last_versions);

}  // namespace warpfit
