#include "base/text.hpp"
#include "store/records.hpp"
#include "store/store.hpp"

namespace warpfit {
namespace {

const std::string select_trials =
    "SELECT config, status, time_us, finalist, tied, details FROM trials ";

/// Halves the size of a trial; readers fill in the members that are left out.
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

std::string details_of(const Trial& trial) {
    static const Json defaults = Trial{};
    Json details = trial;
    drop_defaults(details, defaults);
    for (const char* column : {"config", "status", "time_us", "finalist", "tied"}) {
        details.erase(column);
    }
    return dump_json(details);
}

std::vector<Trial> read_trials(Rows row) {
    std::vector<Trial> trials;
    while (row.next()) {
        Json json = Json::parse(row.text(5));
        json["status"] = row.text(1);
        Trial& trial = trials.emplace_back(json.get<Trial>());
        trial.config = read_record<Config>(row, 0);
        trial.timing.time_us = row.real(2);
        trial.finalist = row.integer(3) != 0;
        trial.tied = row.integer(4) != 0;
    }
    return trials;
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
    std::string define_names;
};

SeriesState state_of(Database& database, std::int64_t series) {
    Rows row = database.query(
        "SELECT kernel_hash, verdict IS NOT NULL, trial_count, (SELECT defines FROM kernel_versions"
        " WHERE hash = kernel_hash AND spec IS NOT NULL ORDER BY id DESC) FROM series WHERE id = ?",
        series);
    if (!row.next()) {
        throw Failure("the kernel was deleted from the store while its trials were being added");
    }
    return {row.text(0), row.integer(1) != 0, row.integer(2), row.text(3)};
}

}  // namespace

void Store::put_trial(std::int64_t series, const Trial& trial) { put_trials(series, {trial}); }

void Store::put_trials(std::int64_t series, const std::vector<Trial>& trials) {
    Transaction transaction(*this);
    const SeriesState before = state_of(*database_, series);
    for (const Trial& trial : trials) {
        database_->execute(
            "INSERT INTO trials (series, config, defines, status, time_us, finalist, tied, details)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE"
            " SET (defines, status, time_us, finalist, tied, details) = (?3, ?4, ?5, ?6, ?7, ?8)",
            series, record_text(trial.config), defines_of(trial.config, before.define_names),
            to_string(trial.status),
            trial.timed() ? std::optional(trial.timing.time_us) : std::nullopt, trial.finalist,
            trial.tied, details_of(trial));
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
