#pragma once

#include <string>

#include "store/store.hpp"

namespace warpfit {

/// The key that a request means. `given` is a key; or an id, of a device that the store knows; or
/// empty, for the device on which that version of the kernel was last tuned. Throws InputError.
std::string device_key_for(Store& store, const std::string& kernel, const std::string& given,
                           const std::string& version = "");

}  // namespace warpfit
