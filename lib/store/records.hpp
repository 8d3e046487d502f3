#pragma once

#include <string>

#include "protocol/core_json.hpp"
#include "store/database.hpp"
#include "store/versions.hpp"

/// How values become rows, for the files of lib/store.
namespace warpfit {

/// Equal values give equal texts, so a config's text can be a key.
template <class Record>
std::string record_text(const Record& record) {
    return dump_json(Json(record));
}

template <class Record>
Record read_record(const Rows& row, int column) {
    return Json::parse(row.view(column)).get<Record>();
}

/// What becomes of a series' trial when another with the same config is written.
enum class OnConflict { replace, replace_if_faster, keep };

/// For imports and merges. Of imported trials the fastest stands, and of measured ones the first.
inline OnConflict rule_for_added_trials(const SeriesKey& key) {
    return key.timer == Timer::imported ? OnConflict::replace_if_faster : OnConflict::keep;
}

/// The names of a kernel version's defines, with commas between.
std::string define_names_of(Database& database, const std::string& kernel_hash);
/// Returns whether the trial was written.
bool write_trial(Database& database, std::int64_t series, const Trial& trial,
                 std::string_view define_names, OnConflict on_conflict);
std::optional<Trial> trial_with_id(Database& database, std::int64_t series, std::int64_t id);

/// Adds a verdict to a series' history and returns its id. Ids order the verdicts of all series, so
/// one that is `superseded` gets an id below all others.
std::int64_t write_verdict(Database& database, std::int64_t series, const PastVerdict& verdict,
                           bool superseded);
/// Clears `finalist` and `tied` throughout the series, and puts these trials.
void replace_finalists(Store& store, std::int64_t series, const std::vector<Trial>& trials);
/// Makes a verdict of the series' history the one in force.
void enforce_verdict(Store& store, std::int64_t series, std::int64_t verdict);

/// Creates the name if it is new. The version must be there when the transaction ends.
void make_current(Store& store, const std::string& name, const std::string& hash);
/// Adds a version as the latest of a name that exists, in place of any with its hash.
void put_version(Database& database, const Spec& spec, bool draft);
void record_change(Database& database, const std::string& name, const VersionChange& change);

/// Deletes the bytes of files that no kernel version has any more.
void delete_unused_contents(Database& database);

}  // namespace warpfit
