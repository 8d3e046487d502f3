#pragma once

#include <optional>
#include <string>

#include "protocol/core_json.hpp"
#include "store/store.hpp"

namespace warpfit {

/// What a user pins, unpins or wants the history of.
struct PinTarget {
    std::string kernel;
    std::string device_key;
    std::optional<Size> size;  ///< None for all sizes. The spec gives the axes that are left out.
    std::string version;       ///< The start of a hash; empty for the current version.
};

/// Serves a config in place of what the sweeps found. What `given` leaves out is taken from the
/// config that is served now. Throws InputError unless a sweep has verified it on this device.
/// Returns `{"kernel", "hash", "device", "size", "config", "notes"}`.
Json pin_config(Store& store, const PinTarget& target, const Config& given,
                const Label& label = {});

/// Throws NotFound if nothing is pinned. Returns `{"kernel", "hash", "device", "size"}`.
Json unpin_config(Store& store, const PinTarget& target, const Label& label = {});

}  // namespace warpfit
