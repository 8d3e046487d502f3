#pragma once

#include "store/store.hpp"

namespace warpfit {

/// A number that changes whenever another connection, of any process, has written to the store.
/// Only the numbers of one connection may be compared.
std::int64_t data_version(Store& store);

}  // namespace warpfit
