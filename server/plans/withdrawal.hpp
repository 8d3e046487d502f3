#pragma once

#include "store/deletion.hpp"

namespace warpfit {

/// delete_kernel(), which for the default store also removes the deleted versions' plans from this
/// user's client cache, where fill_client_cache() put them.
Deleted delete_and_withdraw(Store& store, const std::string& name, const DeleteOptions& options);

}  // namespace warpfit
