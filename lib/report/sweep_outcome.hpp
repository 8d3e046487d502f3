#pragma once

#include <cstdint>

#include "protocol/core_json.hpp"
#include "store/store.hpp"

namespace warpfit {

/// `{"kept", "notes", "series"}` for a sweep of the daemon's queue: its notes, and the series into
/// which it put trials. `kept` is false, and the lists are empty, if the store has no result of it.
Json sweep_outcome(Store& store, std::int64_t sweep);

}  // namespace warpfit
