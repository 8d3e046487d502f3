#pragma once

#include <string>

#include "select/bundle.hpp"
#include "store/store.hpp"

namespace warpfit {

/// A kernel's tables and variants, for a device's key or id or, if that is empty, for each on which
/// it was tuned. `version` is as for served_spec(). Throws NotFound if there is none.
Bundle stored_bundle(Store& store, const std::string& name, const std::string& device,
                     const std::string& version = "");

/// Brings this user's client cache up to date with a version of a kernel of the default store, so
/// that applications get its plans with no daemon running. Does nothing for any other store, or if
/// the cache cannot be written.
void fill_client_cache(Store& store, const std::string& name, const std::string& version = "");

}  // namespace warpfit
