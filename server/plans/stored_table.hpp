#pragma once

#include <string>
#include <vector>

#include "select/plan_table.hpp"
#include "store/store.hpp"

namespace warpfit {

/// The version whose hash starts with `version`, or if that is empty the current one, unless the
/// kernel has only drafts. Throws NotFound or InputError.
Spec served_spec(Store& store, const std::string& name, const std::string& version);

/// The series whose results may be served: our own but for draft series, the most recently
/// concluded first.
std::vector<Series> servable_series(Store& store, const std::string& kernel_hash);

/// The keys of the devices on which a sweep has finished, the latest first.
std::vector<std::string> tuned_devices(Store& store, const std::string& kernel_hash);

/// The first of a config's names whose value is neither a candidate nor the default's; else empty.
std::string outside_space(const Spec& spec, const Config& config);

/// What the store knows that bears on a device, which need not be in it. Throws InputError for a
/// malformed key, or a back end for which the kernel has no source.
PlanTable stored_table(Store& store, const Spec& spec, const std::string& device_key);

}  // namespace warpfit
