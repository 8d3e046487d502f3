#include "store/upkeep.hpp"

#include "base/files.hpp"
#include "store/records.hpp"

namespace warpfit {

StoreTotals store_totals(Store& store) {
    Database& database = store.database();
    return {*database.integer("SELECT count(*) FROM kernels"),
            database.integer("SELECT sum(trial_count) FROM series WHERE kernel_hash IS NOT NULL")
                .value_or(0),
            *database.integer(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")};
}

Deleted delete_kernel(Store& store, const std::string& name, bool only_old_versions) {
    Database& database = store.database();
    Transaction transaction(store);
    const std::string current = store.kernel_entry(name).hash;
    Deleted deleted;
    for (const std::string& hash : store.kernel_versions(name)) {
        if (only_old_versions && hash == current) {
            continue;
        }
        deleted.versions +=
            database.execute("DELETE FROM kernel_versions WHERE name = ? AND hash = ?", name, hash);
        database.execute("DELETE FROM pins WHERE kernel = ? AND kernel_hash = ?", name, hash);
        if (!database.integer("SELECT 1 FROM kernel_versions WHERE hash = ?", hash)) {
            deleted.trials +=
                database.integer("SELECT sum(trial_count) FROM series WHERE kernel_hash = ?", hash)
                    .value_or(0);
            database.execute("DELETE FROM series WHERE kernel_hash = ?", hash);
            database.execute("DELETE FROM variants WHERE kernel_hash = ?", hash);
        }
    }
    if (only_old_versions) {
        store.raise_revision(current);
    } else {
        database.execute("DELETE FROM kernels WHERE name = ?", name);
    }
    delete_unused_contents(database);
    transaction.commit();
    return deleted;
}

void back_up(Store& store, const std::filesystem::path& file) {
    if (std::filesystem::exists(file)) {
        throw InputError(file.string() + ": it exists, and a backup never replaces a file");
    }
    // Under another name until it is whole. SQLite fills an empty file, which keeps its mode.
    const std::filesystem::path partial = std::filesystem::absolute(file).string() + ".partial";
    write_file(partial, "", 0600);
    try {
        store.database().execute("VACUUM INTO ?", partial.string());
    } catch (const Failure& failure) {
        std::filesystem::remove(partial);
        throw Failure(file.string() + ": the backup failed: " + failure.what());
    }
    std::filesystem::rename(partial, file);
}

}  // namespace warpfit
