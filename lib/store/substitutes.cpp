#include "store/substitutes.hpp"

#include <fmt/format.h>

#include "store/records.hpp"

namespace warpfit {
namespace {

constexpr std::string_view select_substitutes =
    "SELECT kernel_hash, device_key, config, confirmed, content FROM substitutes";
/// The configs that are pinned for the substitute of the enclosing statement.
constexpr std::string_view pinned_configs =
    "(SELECT pins.config FROM pins WHERE pins.kernel_hash = substitutes.kernel_hash"
    " AND pins.device_key = substitutes.device_key AND unpinned_at IS NULL)";

std::vector<StoredSubstitute> read_substitutes(Rows row) {
    std::vector<StoredSubstitute> substitutes;
    while (row.next()) {
        substitutes.push_back({row.text(0), row.text(1), read_record<Config>(row, 2),
                               row.integer(3) != 0, row.text(4)});
    }
    return substitutes;
}

}  // namespace

void put_substitutes(Store& store, const std::string& kernel_hash, const std::string& device_key,
                     const std::vector<StoredSubstitute>& substitutes) {
    Database& database = store.database();
    Transaction transaction(store);
    database.execute(fmt::format("DELETE FROM substitutes WHERE kernel_hash = ? AND device_key = ?"
                                 " AND config NOT IN {}",
                                 pinned_configs),
                     kernel_hash, device_key);
    database.execute(
        "UPDATE substitutes SET confirmed = 0 WHERE kernel_hash = ? AND device_key = ?",
        kernel_hash, device_key);
    const std::int64_t now_us = unix_now_us();
    for (const StoredSubstitute& each : substitutes) {
        database.execute("INSERT OR REPLACE INTO substitutes VALUES (?, ?, ?, ?, ?, ?)",
                         kernel_hash, device_key, record_text(each.config), each.confirmed, now_us,
                         Blob{each.content});
    }
    store.raise_revision(kernel_hash);
    transaction.commit();
}

std::vector<StoredSubstitute> substitutes_of(Store& store, const std::string& kernel_hash) {
    return read_substitutes(store.database().query(
        fmt::format("{} WHERE kernel_hash = ? ORDER BY rowid", select_substitutes), kernel_hash));
}

std::vector<StoredSubstitute> served_substitutes(Store& store) {
    return read_substitutes(store.database().query(
        fmt::format("{0} WHERE config IN {1} OR (confirmed AND NOT EXISTS {1})"
                    " ORDER BY stored_at_us DESC",
                    select_substitutes, pinned_configs)));
}

}  // namespace warpfit
