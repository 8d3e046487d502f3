#pragma once

#include <filesystem>
#include <string_view>

/// The store as a file: its permissions, its file system and the files beside it.
namespace warpfit {

/// The file beside the store whose name ends in `suffix`, such as `-wal`. Links are followed.
std::filesystem::path companion_file(const std::filesystem::path& store, std::string_view suffix);

/// Creates the file, for its owner alone, unless it exists. Throws StoreReadOnly or StoreFull,
/// with the system's reason, if it cannot be created or written.
void prepare_store_file(const std::filesystem::path& store);

/// Throws StoreReadOnly if the store's folder takes no new file, as SQLite's journal is.
void require_writable_folder(const std::filesystem::path& store);

/// Whether the store is on a network file system, or WARPFIT_JOURNAL says to treat it so. A
/// write-ahead log needs memory that all its users share, and can be corrupted from two machines.
bool needs_rollback_journal(const std::filesystem::path& store);

/// Sets 1 MiB of disk aside in a file beside the store, if there is room. Deleting from a database
/// needs space for the journal, so a full disk could otherwise never be freed.
void keep_reserve(const std::filesystem::path& store);

/// Frees that reserve for its own lifetime.
class ReleasedReserve {
public:
    explicit ReleasedReserve(std::filesystem::path store);
    ReleasedReserve(const ReleasedReserve&) = delete;
    ~ReleasedReserve();

private:
    std::filesystem::path store_;
    bool existed_ = false;
};

}  // namespace warpfit
