#pragma once

#include "store/store.hpp"

namespace warpfit {

constexpr std::int64_t max_stored_profiles = 1000;

/// What `warpfit profile` found in one run of a program.
struct StoredProfile {
    std::int64_t id = 0;
    std::string command;
    std::int64_t recorded_at = 0;
    std::string document;  ///< JSON; empty in a list.
};

/// Returns its id. Beyond `max_stored_profiles`, the earliest are dropped.
std::int64_t put_profile(Store& store, const std::string& command, const std::string& document);
/// Throws NotFound.
StoredProfile find_profile(Store& store, std::int64_t id);
/// The latest first, with ids below `before`.
std::vector<StoredProfile> list_profiles(Store& store, std::int64_t before, std::int64_t limit);

}  // namespace warpfit
