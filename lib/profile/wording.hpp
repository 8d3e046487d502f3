#pragma once

#include "protocol/core_json.hpp"

namespace warpfit {

/// A profile's document with a member `text` in it, in each kernel and in each shape, which holds
/// what the terminal and the web app show. Stored profiles have none, so that old ones get today's.
Json worded_profile(Json profile);

}  // namespace warpfit
