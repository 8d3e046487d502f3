#include "store/upkeep.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "store/database.hpp"

namespace warpfit {

StoreTotals store_totals(Store& store) {
    Database& database = store.database();
    return {*database.integer("SELECT count(*) FROM kernels"),
            database.integer("SELECT sum(trial_count) FROM series WHERE kernel_hash IS NOT NULL")
                .value_or(0),
            *database.integer(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")};
}

void check_integrity(Store& store) {
    Rows row = store.database().query("PRAGMA integrity_check(1)");
    if (row.next() && row.view(0) != "ok") {
        store.database().throw_damaged();
    }
}

void back_up(Store& store, const std::filesystem::path& file) {
    if (std::filesystem::exists(file)) {
        throw InputError(file.string() + ": it exists, and a backup never replaces a file");
    }
    // The backup gets its name only once it is whole. Creating the empty file first sets its mode.
    const std::filesystem::path partial = std::filesystem::absolute(file).string() + ".partial";
    write_file(partial, "", 0600);
    try {
        store.database().execute("VACUUM INTO ?", partial.string());
    } catch (const StoreFull&) {
        std::filesystem::remove(partial);
        throw Failure(fmt::format(
            "{}: no backup was made: its disk or quota is full, and it needs up to {} KiB",
            file.string(), store_totals(store).bytes >> 10));
    } catch (const Failure& failure) {
        std::filesystem::remove(partial);
        throw Failure(file.string() + ": the backup failed: " + failure.what());
    }
    std::filesystem::rename(partial, file);
}

}  // namespace warpfit
