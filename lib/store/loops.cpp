#include "store/loops.hpp"

#include "protocol/loop_json.hpp"
#include "store/database.hpp"

namespace warpfit {
namespace {

StoredLoop loop_in(const Rows& row) {
    return {row.integer(0), read_loop_record(row.view(1)), row.integer(2)};
}

}  // namespace

void put_loop(Store& store, const LoopRecord& record, std::int64_t capacity) {
    Database& database = store.database();
    const LoopKey& key = record.key;
    Transaction transaction(store);
    database.execute("INSERT OR REPLACE INTO loops VALUES (NULL, ?, ?, ?, ?, ?, ?)", key.device,
                     key.name, key.kernel, key.size, dump_json(record), unix_now());
    database.execute(
        "DELETE FROM loops WHERE id <= (SELECT id FROM loops ORDER BY id DESC LIMIT 1 OFFSET ?)",
        capacity);
    transaction.commit();
}

std::optional<StoredLoop> find_loop(Store& store, const LoopKey& key) {
    Rows row = store.database().query(
        "SELECT id, record, reported_at FROM loops "
        "WHERE device_key = ? AND name = ? AND kernel = ? AND size = ?",
        key.device, key.name, key.kernel, key.size);
    return row.next() ? std::optional(loop_in(row)) : std::nullopt;
}

std::vector<StoredLoop> stored_loops(Store& store, std::int64_t after, std::int64_t limit) {
    std::vector<StoredLoop> loops;
    for (Rows row = store.database().query(
             "SELECT id, record, reported_at FROM loops WHERE id > ? ORDER BY id LIMIT ?", after,
             limit);
         row.next();) {
        loops.push_back(loop_in(row));
    }
    return loops;
}

}  // namespace warpfit
