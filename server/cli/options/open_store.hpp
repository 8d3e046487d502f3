#pragma once

#include <filesystem>

#include "command.hpp"
#include "store/store.hpp"

namespace warpfit::cli {

/// The file that --db names, else the default one.
inline std::filesystem::path store_file(const Globals& globals) {
    return globals.db.empty() ? Store::default_file() : std::filesystem::path(globals.db);
}

inline Store open_store(const Globals& globals) { return Store(store_file(globals)); }

}  // namespace warpfit::cli
