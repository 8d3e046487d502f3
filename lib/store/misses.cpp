#include "store/misses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "store/database.hpp"

namespace warpfit {
namespace {

/// Of the row `m` of misses and the row `k` of its kernel: the size has no winner yet.
constexpr std::string_view miss_is_open =
    "NOT EXISTS (SELECT 1 FROM series s WHERE kernel_hash = k.hash AND s.device_key = m.device_key"
    " AND s.size = m.size AND verdict IS NOT NULL AND imported_from = ''"
    " AND data NOT LIKE 'draft:%')";

template <class... Values>
std::vector<Miss> select_misses(Store& store, std::string_view rest, const Values&... values) {
    std::vector<Miss> misses;
    for (Rows row = store.database().query(
             fmt::format("SELECT kernel, device_key, size, count FROM misses m JOIN kernels k"
                         " ON name = kernel WHERE {} AND {}",
                         miss_is_open, rest),
             values...);
         row.next();) {
        misses.push_back({row.text(0), row.text(1), parse_size(row.text(2)), row.integer(3)});
    }
    return misses;
}

void drop_surplus_misses(Database& database, const std::string& kernel) {
    constexpr int max_kept = 1000;
    if (database.integer("SELECT count(*) FROM misses WHERE kernel = ?", kernel) <= max_kept) {
        return;
    }
    database.execute(fmt::format(R"(
        DELETE FROM misses WHERE kernel = ?1 AND (device_key, size) IN (
            SELECT device_key, size FROM (
                SELECT device_key, size, count,
                       row_number() OVER (ORDER BY NOT {}, first_at_us, count DESC, size) <= 250 AS old,
                       row_number() OVER (ORDER BY last_at_us DESC, count DESC, size) <= 250 AS recent
                FROM misses m JOIN kernels k ON name = kernel WHERE kernel = ?1)
            ORDER BY old OR recent DESC, count DESC LIMIT -1 OFFSET ?2))",
                                 miss_is_open),
                     kernel, max_kept);
}

}  // namespace

void add_misses(Store& store, const std::vector<Miss>& misses) {
    if (misses.empty()) {
        return;
    }
    Transaction transaction(store);
    const std::int64_t now_us = unix_now_us();
    for (const Miss& miss : misses) {
        store.database().execute(
            "INSERT INTO misses (kernel, device_key, size, count, first_at_us, last_at_us)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?5)"
            " ON CONFLICT DO UPDATE SET count = min(count + ?4, 1 << 62), last_at_us = ?5",
            miss.kernel, miss.device_key, to_string(miss.size), miss.count, now_us);
    }
    drop_surplus_misses(store.database(), misses.front().kernel);
    transaction.commit();
}

std::vector<Miss> open_misses(Store& store, const std::string& kernel, std::int64_t limit) {
    std::vector<Miss> misses = select_misses(
        store, "kernel = ? ORDER BY first_at_us, count DESC, size LIMIT ?", kernel, limit / 3);
    for (const Miss& miss :
         select_misses(store, "kernel = ? ORDER BY count DESC, size LIMIT ?", kernel, limit)) {
        if (std::ssize(misses) < limit && std::ranges::count(misses, miss) == 0) {
            misses.push_back(miss);
        }
    }
    std::ranges::stable_sort(misses, std::greater(), &Miss::count);
    return misses;
}

std::optional<Miss> next_miss_to_sweep(Store& store, const std::string& device_key) {
    auto found = select_misses(
        store, "device_key = ? AND swept_hash IS NOT k.hash ORDER BY count DESC, size LIMIT 1",
        device_key);
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

void mark_swept(Store& store, const Miss& miss) {
    store.database().execute(
        "UPDATE misses SET swept_hash = (SELECT hash FROM kernels WHERE name = kernel) "
        "WHERE kernel = ? AND device_key = ? AND size = ?",
        miss.kernel, miss.device_key, to_string(miss.size));
}

}  // namespace warpfit
