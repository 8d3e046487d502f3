#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "store/records.hpp"
#include "store/store.hpp"

namespace warpfit {
namespace {

// In the order in which write_trial() binds them and read_trial() reads them.
const std::string trial_columns =
    "config, status, time_us, finalist, tied, low_us, high_us, samples, contended, awkward_size,"
    " grid_x, grid_y, grid_z, block_x, block_y, block_z, dynamic_shared, static_shared, registers,"
    " spill_bytes, occupancy, limiters, compile_ms, reason, details";
const std::string select_trials = "SELECT " + trial_columns + " FROM trials ";

/// Removes the members that equal their defaults, which halves a stored trial's size. Readers fill
/// them in again.
void drop_defaults(Json& json, const Json& defaults) {
    for (const auto& [name, usual] : defaults.items()) {
        const auto member = json.find(name);
        if (*member == usual) {
            json.erase(member);
        } else if (member->is_object()) {
            drop_defaults(*member, usual);
        }
    }
}

/// The JSON of the members that have no column.
std::string details_of(Trial rest) {
    static const Trial usual;
    static const Json defaults = usual;
    rest.config.clear();
    rest.status = usual.status;
    rest.timing = {};
    rest.finalist = rest.tied = rest.contended = false;
    rest.awkward = usual.awkward;
    rest.launch.grid = rest.launch.block = {};
    rest.launch.shared_bytes = rest.resources.static_shared = rest.resources.spill_bytes = 0;
    rest.resources.registers = 0;
    rest.occupancy = rest.compile_ms = 0;
    rest.limiters.clear();
    rest.reason.clear();
    if (rest == usual) {  // As for every imported trial, of which there may be millions.
        return "{}";
    }
    Json details = rest;
    drop_defaults(details, defaults);
    return dump_json(details);
}

Trial read_trial(const Rows& row) {
    Trial trial;
    if (row.view(24) != "{}") {
        Json details = Json::parse(row.view(24));
        details["status"] = row.view(1);
        details.get_to(trial);
    }
    trial.config = read_record<Config>(row, 0);
    trial.status = parse_trial_status(row.view(1));
    trial.finalist = row.integer(3) != 0;
    trial.tied = row.integer(4) != 0;
    trial.timing = {row.real(2), row.real(5), row.real(6), static_cast<int>(row.integer(7))};
    trial.contended = row.integer(8) != 0;
    trial.awkward = row.is_null(9) ? AwkwardCheck::not_run : parse_awkward_check(row.view(9));
    trial.launch.grid = {row.integer(10), row.integer(11), row.integer(12)};
    trial.launch.block = {row.integer(13), row.integer(14), row.integer(15)};
    trial.launch.shared_bytes = row.integer(16);
    trial.resources.static_shared = row.integer(17);
    trial.resources.registers = static_cast<int>(row.integer(18));
    trial.resources.spill_bytes = row.integer(19);
    trial.occupancy = row.real(20);
    if (const std::string_view limiters = row.view(21); !limiters.empty()) {
        for (const std::string_view limiter : split(limiters, ',')) {
            trial.limiters.emplace_back(limiter);
        }
    }
    trial.compile_ms = row.real(22);
    trial.reason = row.view(23);
    return trial;
}

std::vector<Trial> read_trials(Rows row) {
    std::vector<Trial> trials;
    while (row.next()) {
        trials.push_back(read_trial(row));
    }
    return trials;
}

/// SQLite binds NaN as NULL, which the columns refuse.
double number_or_zero(double value) { return std::isnan(value) ? 0 : value; }

/// Its values are the series, the defines, and those of `trial_columns`.
std::string insert_statement(std::string_view condition_to_replace) {
    std::string values = "?2";
    for (std::size_t place = 0; place < split(trial_columns, ',').size(); ++place) {
        values += fmt::format(", ?{}", place + 3);
    }
    // Setting `config` to itself would make SQLite update its index.
    return fmt::format(
        "INSERT INTO trials (series, defines, {}) VALUES (?1, {}) ON CONFLICT DO UPDATE"
        " SET (defines{}) = (?2{}) WHERE {}",
        trial_columns, values, trial_columns.substr(trial_columns.find(',')),
        values.substr(values.find(", ?4")), condition_to_replace);
}

std::string defines_of(const Config& config, std::string_view names) {
    Config defines;
    for (const std::string_view name : split(names, ',')) {
        if (const auto found = config.find(std::string(name)); found != config.end()) {
            defines.insert(*found);
        }
    }
    return to_string(defines);
}

struct SeriesState {
    std::string kernel_hash;
    bool concluded = false;
    std::int64_t trial_count = 0;
};

SeriesState state_of(Database& database, std::int64_t series) {
    Rows row = database.query(
        "SELECT kernel_hash, verdict IS NOT NULL, trial_count FROM series"
        " WHERE id = ? AND kernel_hash IS NOT NULL",
        series);
    if (!row.next()) {
        throw Failure("the kernel was deleted from the store while its trials were in use");
    }
    return {row.text(0), row.integer(1) != 0, row.integer(2)};
}

}  // namespace

std::string define_names_of(Database& database, const std::string& kernel_hash) {
    Rows row = database.query(
        "SELECT defines FROM kernel_versions WHERE hash = ? AND spec IS NOT NULL ORDER BY id DESC",
        kernel_hash);
    return row.next() ? row.text(0) : "";
}

bool write_trial(Database& database, std::int64_t series, const Trial& trial,
                 std::string_view define_names, OnConflict on_conflict) {
    // In the order of OnConflict.
    static const std::array statements = {
        insert_statement("true"),
        insert_statement(
            "excluded.time_us IS NOT NULL AND coalesce(excluded.time_us < time_us, true)"),
        insert_statement("false")};
    const Timing timing = trial.timed() ? trial.timing : Timing{.samples = trial.timing.samples};
    const Launch& launch = trial.launch;
    const bool checked = trial.awkward != AwkwardCheck::not_run;
    return database.execute(statements.at(static_cast<std::size_t>(on_conflict)), series,
                            defines_of(trial.config, define_names), record_text(trial.config),
                            to_string(trial.status),
                            trial.timed() ? std::optional(timing.time_us) : std::nullopt,
                            trial.finalist, trial.tied, number_or_zero(timing.low_us),
                            number_or_zero(timing.high_us), timing.samples, trial.contended,
                            checked ? std::optional(to_string(trial.awkward)) : std::nullopt,
                            launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x,
                            launch.block.y, launch.block.z, launch.shared_bytes,
                            trial.resources.static_shared, trial.resources.registers,
                            trial.resources.spill_bytes, number_or_zero(trial.occupancy),
                            fmt::to_string(fmt::join(trial.limiters, ",")),
                            number_or_zero(trial.compile_ms), trial.reason, details_of(trial)) > 0;
}

std::optional<Trial> trial_with_id(Database& database, std::int64_t series, std::int64_t id) {
    static const std::string statement = select_trials + "WHERE id = ? AND series = ?";
    Rows row = database.query(statement, id, series);
    return row.next() ? std::optional(read_trial(row)) : std::nullopt;
}

void Store::put_trial(std::int64_t series, const Trial& trial) { put_trials(series, {trial}); }

void Store::put_trials(std::int64_t series, const std::vector<Trial>& trials) {
    Transaction transaction(*this);
    const SeriesState before = state_of(*database_, series);
    const std::string define_names = define_names_of(*database_, before.kernel_hash);
    for (const Trial& trial : trials) {
        write_trial(*database_, series, trial, define_names, OnConflict::replace);
    }
    if (before.concluded &&
        state_of(*database_, series).trial_count < before.trial_count + std::ssize(trials)) {
        raise_revision(before.kernel_hash);
    }
    transaction.commit();
}

std::vector<Trial> Store::trials(std::int64_t series) {
    return read_trials(database_->query(select_trials + "WHERE series = ? ORDER BY id", series));
}

void Store::for_each_trial(std::int64_t series, const std::function<void(Trial&)>& visit) {
    constexpr std::size_t trials_in_a_read = 2000;
    std::vector<std::int64_t> ids;
    for (Rows row = database_->query("SELECT id FROM trials WHERE series = ?", series);
         row.next();) {
        ids.push_back(row.integer(0));
    }
    std::ranges::sort(ids);
    for (std::size_t next = 0; next < ids.size();) {
        std::vector<Trial> trials;
        Transaction moment(*this, Transaction::read);
        state_of(*database_, series);
        for (; next < ids.size() && trials.size() < trials_in_a_read; ++next) {
            trials.push_back(trial_with_id(*database_, series, ids[next]).value());
        }
        moment.commit();
        std::ranges::for_each(trials, std::cref(visit));
    }
}

std::optional<Trial> Store::trial(std::int64_t series, const Config& config) {
    std::vector<Trial> found = read_trials(database_->query(
        select_trials + "WHERE series = ? AND config = ?", series, record_text(config)));
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<Trial> Store::finalists(std::int64_t series) {
    return read_trials(database_->query(select_trials +
                                            "INDEXED BY finalists WHERE series = ? AND (finalist OR"
                                            " tied) AND finalist ORDER BY time_us NULLS LAST, id",
                                        series));
}

std::vector<Trial> Store::fastest_trials(std::int64_t series, std::int64_t limit) {
    return read_trials(database_->query(
        select_trials + "WHERE series = ? AND status = 'ok' ORDER BY time_us, id LIMIT ?", series,
        limit));
}

std::vector<Trial> Store::fastest_for_each_defines(std::int64_t series, std::int64_t limit) {
    // Each step seeks the next set of defines in the index, so the other trials are never read.
    // There 'ok' sorts before 'pruned'.
    return read_trials(database_->query(select_trials + R"(WHERE id IN (
        WITH RECURSIVE sets (defines) AS (
            SELECT min(defines) FROM trials WHERE series = ?1 AND time_us IS NOT NULL UNION ALL
            SELECT (SELECT min(defines) FROM trials WHERE series = ?1 AND time_us IS NOT NULL
                    AND defines > sets.defines) FROM sets WHERE defines IS NOT NULL)
        SELECT (SELECT id FROM trials WHERE series = ?1 AND defines = sets.defines
                AND time_us IS NOT NULL ORDER BY status, time_us LIMIT 1) FROM sets)
        ORDER BY time_us, id LIMIT ?2)",
                                        series, limit));
}

}  // namespace warpfit
