// What was learnt from running programs, and belongs to no kernel.
#include "store/loops.hpp"
#include "store/merge/parts.hpp"
#include "store/profiles.hpp"
#include "store/records.hpp"

namespace warpfit::merging {

// A store keeps only so many loops and profiles, and those that are merged push out none.

void add_loops(const Merge& merge) {
    std::int64_t room =
        max_stored_loops - merge.into.database().integer("SELECT count(*) FROM loops").value();
    for (const StoredLoop& loop : stored_loops(merge.from, 0, max_stored_loops)) {
        if (room > 0 && !find_loop(merge.into, loop.record.key)) {
            put_loop(merge.into, loop.record);
            --room;
        }
    }
}

void add_profiles(const Merge& merge) {
    Database& database = merge.into.database();
    for (Rows row = merge.from.database().query(
             "SELECT command, recorded_at, document FROM profiles ORDER BY id");
         row.next();) {
        parse_json(row.view(2), "a profile of the other store");
        database.execute(
            "INSERT INTO profiles (command, recorded_at, document) SELECT ?1, ?2, ?3"
            " WHERE (SELECT count(*) FROM profiles) < ?4 AND NOT EXISTS"
            " (SELECT 1 FROM profiles WHERE recorded_at = ?2 AND command = ?1 AND document = ?3)",
            row.view(0), row.integer(1), row.view(2), max_stored_profiles);
    }
}

}  // namespace warpfit::merging
