#pragma once

#include <cstdint>
#include <vector>

#include "store/store.hpp"

namespace warpfit {

/// A trial that shows whether its config is safe to serve at other sizes.
struct NotableTrial {
    Config config;
    TrialStatus status = TrialStatus::ok;
};

/// The trials that were wrong, crashed or hung, or were checked at an awkward size. Reads no
/// others.
std::vector<NotableTrial> notable_trials(Store& store, std::int64_t series);

}  // namespace warpfit
