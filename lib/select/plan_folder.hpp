#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "select/bundle.hpp"

namespace warpfit {

/// Names a table as a client asks for it.
struct TableName {
    std::string kernel;
    std::string device_key;
    std::string hash;  ///< Empty for the current version, whichever that is.
};

/// The clients' disk cache: a bundle for each table and for each variant, replaced in one step, so
/// that any number of processes can share it. A file that is damaged counts as absent.
///
/// A name may have two tables: the local one, which commands write from the user's default store,
/// and a client's copy of a daemon's. They are kept apart because the daemon may serve another
/// store, which says nothing about the user's own results.
class PlanFolder {
public:
    /// `plans` in the cache folder.
    PlanFolder();

    /// Whichever of the two tables was kept last.
    std::optional<PlanTable> table(const TableName& name) const;
    std::optional<PlanTable> local_table(const TableName& name) const;
    std::optional<Variant> variant(const std::string& hash) const;

    /// These three throw Failure. The first keeps a local table.
    void keep(const TableName& name, const PlanTable& table) const;
    void keep_from_daemon(const TableName& name, const PlanTable& table) const;
    void keep(const Variant& variant) const;

    /// Removes both tables.
    void forget(const TableName& name) const;
    void forget_from_daemon(const TableName& name) const;

private:
    std::filesystem::path file_of(const TableName& name, const char* extension) const;
    std::filesystem::path file_of(const std::string& variant_hash) const;

    std::filesystem::path folder_;
};

}  // namespace warpfit
