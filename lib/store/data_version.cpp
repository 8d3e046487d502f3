#include "store/data_version.hpp"

#include "store/database.hpp"

namespace warpfit {

std::int64_t data_version(Store& store) {
    return store.database().integer("PRAGMA data_version").value_or(0);
}

}  // namespace warpfit
