#pragma once

#include <string>

#include "protocol/core_json.hpp"
#include "store/database.hpp"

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

/// Deletes the bytes of files that no kernel version has any more.
void delete_unused_contents(Database& database);

}  // namespace warpfit
