#include "store/records.hpp"
#include "store/store.hpp"

namespace warpfit {
namespace {

// Both lists start with the columns that read_verdict() takes.
const std::string select_verdicts =
    "SELECT winner, baseline, occupancy_pick, concluded_at, driver_version, compiler_version,"
    " notes, winner_us, baseline_us, label FROM verdicts ";
const std::string select_series =
    "SELECT winner, baseline, occupancy_pick, concluded_at, driver_version, compiler_version,"
    " notes, series.id, kernel_hash, device_key, size, objective, timer, cache, data, trial_count,"
    " imported_from FROM series LEFT JOIN verdicts ON verdicts.id = series.verdict ";

Verdict read_verdict(const Rows& row) {
    return {.winner = read_record<Config>(row, 0),
            .baseline = read_record<Config>(row, 1),
            .occupancy_pick =
                row.is_null(2) ? std::nullopt : std::optional(read_record<Config>(row, 2)),
            .notes = read_record<std::vector<std::string>>(row, 6)};
}

Series read_series(const Rows& row) {
    return {.id = row.integer(7),
            .key = {.kernel_hash = row.text(8),
                    .device_key = row.text(9),
                    .size = parse_size(row.text(10)),
                    .objective = parse_objective(row.text(11)),
                    .timer = parse_timer(row.text(12)),
                    .cache = parse_cache_mode(row.text(13)),
                    .data = row.text(14)},
            .verdict = row.is_null(0) ? std::nullopt : std::optional(read_verdict(row)),
            .concluded_at = row.integer(3),
            .trial_count = row.integer(15),
            .imported_from = row.text(16),
            .driver_version = row.text(4),
            .compiler_version = row.text(5)};
}

std::optional<double> time_of(const std::optional<Trial>& trial) {
    return trial && trial->timed() ? std::optional(trial->timing.time_us) : std::nullopt;
}

}  // namespace

Series Store::open_series(const SeriesKey& key, const std::string& imported_from) {
    Transaction transaction(*this);
    database_->execute(
        "INSERT INTO series (kernel_hash, device_key, size, objective, timer, cache, imported_from,"
        " data) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
        " ON CONFLICT DO UPDATE SET imported_from = ?7 WHERE ?7 != ''",
        key.kernel_hash, key.device_key, to_string(key.size), to_string(key.objective),
        to_string(key.timer), to_string(key.cache), imported_from, key.data);
    Series opened = find_series(key).value();
    transaction.commit();
    return opened;
}

std::optional<Series> Store::find_series(const SeriesKey& key) {
    Rows row = database_->query(
        select_series +
            "WHERE (kernel_hash, device_key, size, objective, timer, cache, data)"
            " = (?, ?, ?, ?, ?, ?, ?)",
        key.kernel_hash, key.device_key, to_string(key.size), to_string(key.objective),
        to_string(key.timer), to_string(key.cache), key.data);
    return row.next() ? std::optional(read_series(row)) : std::nullopt;
}

std::optional<Series> Store::series(std::int64_t id) {
    Rows row =
        database_->query(select_series + "WHERE series.id = ? AND kernel_hash IS NOT NULL", id);
    return row.next() ? std::optional(read_series(row)) : std::nullopt;
}

std::vector<Series> Store::series_of(const std::string& kernel_hash) {
    std::vector<Series> all;
    for (Rows row = database_->query(
             select_series + "WHERE kernel_hash = ? ORDER BY series.verdict DESC, series.id DESC",
             kernel_hash);
         row.next();) {
        all.push_back(read_series(row));
    }
    return all;
}

std::int64_t write_verdict(Database& database, std::int64_t series, const PastVerdict& past,
                           bool superseded) {
    const Verdict& verdict = past.verdict;
    const auto& pick = verdict.occupancy_pick;
    database.execute(
        "INSERT INTO verdicts (id, series, concluded_at, winner, baseline, occupancy_pick,"
        " winner_us, baseline_us, driver_version, compiler_version, notes, label)"
        " VALUES (iif(?, (SELECT min(id) - 1 FROM verdicts), NULL), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?)",
        superseded, series, past.concluded_at, record_text(verdict.winner),
        record_text(verdict.baseline), pick ? std::optional(record_text(*pick)) : std::nullopt,
        past.winner_us, past.baseline_us, past.driver_version, past.compiler_version,
        record_text(verdict.notes), record_text(past.label));
    return database.last_inserted_id();
}

void replace_finalists(Store& store, std::int64_t series, const std::vector<Trial>& trials) {
    store.database().execute(
        "UPDATE trials SET finalist = 0, tied = 0 WHERE series = ? AND (finalist OR tied)", series);
    store.put_trials(series, trials);
}

void enforce_verdict(Store& store, std::int64_t series, std::int64_t verdict) {
    store.database().execute("UPDATE series SET verdict = ? WHERE id = ?", verdict, series);
    store.raise_revision(store.series(series).value().key.kernel_hash);
}

void Store::conclude(std::int64_t series, const std::vector<Trial>& trials, const Verdict& verdict,
                     const Label& label) {
    Transaction transaction(*this);
    replace_finalists(*this, series, trials);
    const std::optional<Trial> winner = trial(series, verdict.winner);
    const PastVerdict reached{verdict,
                              unix_now(),
                              time_of(winner),
                              time_of(trial(series, verdict.baseline)),
                              winner ? winner->driver_version : "",
                              winner ? winner->compiler_version : "",
                              label};
    enforce_verdict(*this, series,
                    write_verdict(*database_, series, reached, /*superseded=*/false));
    transaction.commit();
}

void Store::add_note(std::int64_t series, const std::string& note) {
    database_->execute(
        "UPDATE verdicts SET notes = json_insert(notes, '$[#]', ?)"
        " WHERE id = (SELECT verdict FROM series WHERE id = ?)",
        note, series);
}

std::vector<PastVerdict> Store::verdict_history(std::int64_t series) {
    std::vector<PastVerdict> history;
    for (Rows row = database_->query(select_verdicts + "WHERE series = ? ORDER BY id DESC", series);
         row.next();) {
        history.push_back({read_verdict(row), row.integer(3),
                           row.is_null(7) ? std::nullopt : std::optional(row.real(7)),
                           row.is_null(8) ? std::nullopt : std::optional(row.real(8)), row.text(4),
                           row.text(5), read_record<Label>(row, 9)});
    }
    return history;
}

}  // namespace warpfit
