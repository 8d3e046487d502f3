#include "store/profiles.hpp"

#include "store/database.hpp"

namespace warpfit {

std::int64_t put_profile(Store& store, const std::string& command, const std::string& document) {
    Database& database = store.database();
    Transaction transaction(store);
    database.execute("INSERT INTO profiles (command, recorded_at, document) VALUES (?, ?, ?)",
                     command, unix_now(), document);
    const std::int64_t id = database.last_inserted_id();
    database.execute("DELETE FROM profiles WHERE id <= ?", id - max_stored_profiles);
    transaction.commit();
    return id;
}

StoredProfile find_profile(Store& store, std::int64_t id) {
    auto row = store.database().query(
        "SELECT command, recorded_at, document FROM profiles WHERE id = ?", id);
    if (!row.next()) {
        throw NotFound("there is no profile " + std::to_string(id));
    }
    return {id, row.text(0), row.integer(1), row.text(2)};
}

std::vector<StoredProfile> list_profiles(Store& store, std::int64_t before, std::int64_t limit) {
    std::vector<StoredProfile> profiles;
    for (auto row = store.database().query(
             "SELECT id, command, recorded_at FROM profiles WHERE id < ? ORDER BY id DESC LIMIT ?",
             before, limit);
         row.next();) {
        profiles.push_back({row.integer(0), row.text(1), row.integer(2)});
    }
    return profiles;
}

}  // namespace warpfit
