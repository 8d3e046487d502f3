#include "store/sweeps.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"
#include "protocol/sweep_json.hpp"
#include "store/packed_spec.hpp"
#include "store/records.hpp"

namespace warpfit {
namespace {

constexpr std::array<std::string_view, 6> sweep_state_names = {"queued", "running", "cancelling",
                                                               "done",   "failed",  "cancelled"};
constexpr std::array<std::string_view, 3> sweep_origin_names = {"user", "recheck", "auto_tune"};
constexpr int max_kept_sweeps = 10'000;
constexpr int max_kept_results = 100;
/// A sweep that takes the daemon down, as by using up its memory, must not do so for ever.
constexpr int max_interruptions = 50;

template <class... Values>
std::vector<QueuedSweep> select_sweeps(Store& store, std::string_view condition,
                                       const Values&... values) {
    const std::string sql = fmt::format(
        "SELECT id, kernel, device_key, request, priority, origin, state, queued_at, started_at, "
        "finished_at, error, bad_input, asked_at_us, kernel_hash, draft, label FROM sweeps WHERE "
        "{}",
        condition);
    std::vector<QueuedSweep> sweeps;
    for (auto row = store.database().query(sql, values...); row.next();) {
        const auto moment = [&](int column) {
            return row.is_null(column) ? std::nullopt : std::optional(row.integer(column));
        };
        sweeps.push_back({row.integer(0), row.text(1), row.text(2),
                          read_sweep_request(Field::parse_request(row.view(3))), row.integer(4),
                          parse_name<SweepOrigin>("origin", row.text(5), sweep_origin_names),
                          parse_sweep_state(row.text(6)), row.integer(7), moment(8), moment(9),
                          row.text(10), row.integer(11) != 0, row.integer(12), row.text(13),
                          row.integer(14) != 0, read_record<Label>(row, 15)});
    }
    return sweeps;
}

}  // namespace

std::string_view to_string(SweepState state) {
    return sweep_state_names.at(static_cast<std::size_t>(state));
}

std::string_view to_string(SweepOrigin origin) {
    return sweep_origin_names.at(static_cast<std::size_t>(origin));
}

SweepState parse_sweep_state(std::string_view name) {
    return parse_name<SweepState>("state", name, sweep_state_names);
}

std::int64_t queue_sweep(Store& store, const QueuedSweep& sweep, const SpecFiles* upload) {
    const std::string packed = upload != nullptr ? pack_spec_files(*upload) : "";
    Database& database = store.database();
    database.execute(
        "INSERT INTO sweeps (kernel, device_key, request, upload, priority, origin, state, "
        "queued_at, asked_at_us, kernel_hash, draft, label) "
        "VALUES (?, ?, ?, ?, ?, ?, 'queued', ?, ?, ?, ?, ?)",
        sweep.kernel, sweep.device_key, record_text(sweep.request),
        upload != nullptr ? std::optional(Blob{packed}) : std::nullopt, sweep.priority,
        to_string(sweep.origin), unix_now(),
        upload != nullptr ? store.request_time(sweep.kernel) : 0, sweep.hash, sweep.draft,
        record_text(sweep.label));
    return database.last_inserted_id();
}

std::optional<SpecFiles> upload_of(Store& store, std::int64_t id) {
    auto row = store.database().query("SELECT upload FROM sweeps WHERE id = ?", id);
    if (!row.next() || row.is_null(0)) {
        return std::nullopt;
    }
    return unpack_spec_files(row.text(0));
}

QueuedSweep find_sweep(Store& store, std::int64_t id) {
    std::vector<QueuedSweep> found = select_sweeps(store, "id = ?", id);
    if (found.empty()) {
        throw NotFound(fmt::format("there is no sweep {}", id));
    }
    return std::move(found.front());
}

std::vector<QueuedSweep> list_sweeps(Store& store, std::int64_t before, std::int64_t limit,
                                     std::optional<SweepState> state) {
    return state ? select_sweeps(store, "state = ? AND id < ? ORDER BY id DESC LIMIT ?",
                                 to_string(*state), before, limit)
                 : select_sweeps(store, "id < ? ORDER BY id DESC LIMIT ?", before, limit);
}

std::map<SweepState, std::int64_t> count_sweeps(Store& store) {
    std::map<SweepState, std::int64_t> counts;
    for (const std::string_view name : sweep_state_names) {
        counts[parse_sweep_state(name)] =
            *store.database().integer("SELECT count(*) FROM sweeps WHERE state = ?", name);
    }
    return counts;
}

std::int64_t count_waiting_for_users(Store& store) {
    return *store.database().integer(
        "SELECT count(*) FROM sweeps WHERE state = 'queued' AND origin = 'user'");
}

std::vector<QueuedSweep> unfinished_sweeps(Store& store, const std::string& kernel) {
    return select_sweeps(store, "state IN ('queued', 'running', 'cancelling') AND kernel = ?",
                         kernel);
}

std::optional<QueuedSweep> start_next_sweep(Store& store, const std::string& device_key) {
    for (const QueuedSweep& next : select_sweeps(
             store, "state = 'queued' AND device_key = ? ORDER BY priority DESC, id LIMIT 1",
             device_key)) {
        if (store.database().execute("UPDATE sweeps SET state = 'running', started_at = "
                                     "coalesce(started_at, ?) WHERE id = ? AND state = 'queued'",
                                     unix_now(), next.id) > 0) {
            return find_sweep(store, next.id);
        }
    }
    return std::nullopt;
}

void request_cancel(Store& store, std::int64_t id) {
    store.database().execute(
        "UPDATE sweeps SET state = iif(state = 'queued', 'cancelled', 'cancelling'), "
        "finished_at = iif(state = 'queued', ?, NULL), upload = iif(state = 'queued', NULL, "
        "upload) "
        "WHERE id = ? AND state IN ('queued', 'running')",
        unix_now(), id);
}

void requeue_sweep(Store& store, std::int64_t id) {
    Transaction transaction(store);
    const bool cancelled = find_sweep(store, id).state == SweepState::cancelling;
    store.database().execute("UPDATE sweeps SET state = 'queued' WHERE id = ?", id);
    if (cancelled) {
        request_cancel(store, id);
    }
    transaction.commit();
}

void finish_sweep(Store& store, const QueuedSweep& sweep,
                  const std::optional<std::string>& result) {
    Database& database = store.database();
    Transaction transaction(store);
    // Each origin has its own allowance, so that re-checks push out none of users' sweeps.
    const std::string_view origin = to_string(sweep.origin);
    database.execute(
        "UPDATE sweeps SET result = NULL WHERE id IN (SELECT id FROM sweeps WHERE origin = ? AND"
        " result IS NOT NULL ORDER BY finished_at DESC, id DESC LIMIT -1 OFFSET ?)",
        origin, max_kept_results - 1);
    database.execute(
        "UPDATE sweeps SET state = ?, finished_at = ?, error = ?, bad_input = ?, result = ?, "
        "upload = NULL WHERE id = ?",
        to_string(sweep.state), unix_now(), sweep.error, sweep.bad_input, result, sweep.id);
    database.execute(
        "DELETE FROM sweeps WHERE id IN (SELECT id FROM sweeps WHERE origin = ? AND"
        " finished_at IS NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?)",
        origin, max_kept_sweeps);
    transaction.commit();
}

std::optional<std::string> sweep_result(Store& store, std::int64_t id) {
    auto row = store.database().query("SELECT result FROM sweeps WHERE id = ?", id);
    return row.next() && !row.is_null(0) ? std::optional(row.text(0)) : std::nullopt;
}

void note_progress(Store& store, std::int64_t id) {
    store.database().execute("UPDATE sweeps SET interruptions = 0 WHERE id = ?", id);
}

void recover_sweeps(Store& store) {
    Transaction transaction(store);
    store.database().execute(
        "UPDATE sweeps SET interruptions = interruptions + 1 WHERE state = 'running'");
    for (QueuedSweep& sweep :
         select_sweeps(store, "state = 'running' AND interruptions >= ?", max_interruptions)) {
        sweep.state = SweepState::failed;
        sweep.error = fmt::format("the daemon died {} times in a row before it got any further",
                                  max_interruptions);
        finish_sweep(store, sweep, std::nullopt);
    }
    for (const QueuedSweep& sweep : select_sweeps(store, "state IN ('running', 'cancelling')")) {
        requeue_sweep(store, sweep.id);
    }
    transaction.commit();
}

}  // namespace warpfit
