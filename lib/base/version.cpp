#include "base/version.hpp"

namespace warpfit {

std::string_view version() { return WARPFIT_VERSION; }

}  // namespace warpfit
