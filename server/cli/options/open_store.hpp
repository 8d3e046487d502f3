#pragma once

#include <filesystem>

#include "command.hpp"
#include "store/store.hpp"
#include "store/store_file.hpp"

namespace warpfit::cli {

/// The file that --db names, else the default one.
inline std::filesystem::path store_file(const Globals& globals) {
    return globals.db.empty() ? Store::default_file() : std::filesystem::path(globals.db);
}

inline Store open_store(const Globals& globals) { return Store(store_file(globals)); }

/// For a command that adds results: it fails at once on a store that cannot be written.
inline Store open_store_to_write(const Globals& globals) {
    Store store = open_store(globals);
    store.require_writable();
    keep_reserve(store.file());
    return store;
}

}  // namespace warpfit::cli
