#include "store/schema.hpp"

#include <sqlite3.h>

#include <array>
#include <charconv>
#include <string_view>
#include <utility>

#include "base/hash.hpp"

namespace warpfit {
namespace {

// Times are Unix seconds. Sizes are written as `nx=1024,ny=768`, and configs as JSON objects.
constexpr const char* version_1 = R"sql(
CREATE TABLE kernels (
    name TEXT PRIMARY KEY,
    hash TEXT NOT NULL,                 -- Of the current version.
    revision INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX kernels_by_hash ON kernels (hash);

-- A hash leaves out the name, so two names may share one, and with it their series.
CREATE TABLE kernel_versions (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL REFERENCES kernels ON DELETE CASCADE,
    hash TEXT NOT NULL,
    registered_at INTEGER NOT NULL,
    defines TEXT NOT NULL DEFAULT '',   -- Their names, with commas between.
    content_hash TEXT,                  -- Of the spec and all its files.
    origin TEXT,
    spec TEXT,                          -- NULL for results imported without one.
    UNIQUE (name, hash)
);
CREATE INDEX kernel_versions_by_hash ON kernel_versions (hash);

CREATE TABLE kernel_files (
    version INTEGER NOT NULL REFERENCES kernel_versions ON DELETE CASCADE,
    path TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (version, path)
);

CREATE TABLE devices (
    key TEXT PRIMARY KEY,
    info TEXT NOT NULL
);

CREATE TABLE series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kernel_hash TEXT NOT NULL,
    device_key TEXT NOT NULL,
    size TEXT NOT NULL,
    objective TEXT NOT NULL,
    timer TEXT NOT NULL,
    cache TEXT NOT NULL,
    imported_from TEXT NOT NULL DEFAULT '',
    trial_count INTEGER NOT NULL DEFAULT 0,
    verdict INTEGER,                    -- The latest.
    UNIQUE (kernel_hash, device_key, size, objective, timer, cache)
);

CREATE TABLE trials (
    id INTEGER PRIMARY KEY,             -- The order of first trying.
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    config TEXT NOT NULL,
    defines TEXT NOT NULL,              -- The part of the config that reaches the compiler.
    status TEXT NOT NULL,
    time_us REAL,
    finalist INTEGER NOT NULL,
    tied INTEGER NOT NULL,
    details TEXT NOT NULL,              -- The other members of its JSON that are not defaults.
    UNIQUE (series, config)
);
CREATE INDEX trials_by_time ON trials (series, time_us) WHERE status = 'ok';
CREATE INDEX trials_by_defines ON trials (series, defines, status, time_us)
    WHERE time_us IS NOT NULL;
CREATE INDEX finalists ON trials (series) WHERE finalist OR tied;
CREATE INDEX notable_trials ON trials (series)
    WHERE status IN ('wrong_output', 'crashed', 'timed_out') OR instr(details, '"awkward_size"');
CREATE TRIGGER count_trial AFTER INSERT ON trials BEGIN
    UPDATE series SET trial_count = trial_count + 1 WHERE id = new.series;
END;

CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    concluded_at INTEGER NOT NULL,
    winner TEXT NOT NULL,
    baseline TEXT NOT NULL,
    occupancy_pick TEXT,
    -- The winner's trial may be timed again; these keep what was known then.
    winner_us REAL,
    baseline_us REAL,
    driver_version TEXT NOT NULL,
    compiler_version TEXT NOT NULL
);
CREATE INDEX verdicts_by_series ON verdicts (series);

CREATE TABLE variants (
    hash TEXT NOT NULL,
    kernel_hash TEXT NOT NULL,
    details TEXT NOT NULL,
    binary BLOB NOT NULL,
    UNIQUE (hash, kernel_hash)
);

CREATE TABLE pins (
    id INTEGER PRIMARY KEY,
    kernel TEXT NOT NULL REFERENCES kernels ON DELETE CASCADE,
    kernel_hash TEXT NOT NULL,
    device_key TEXT NOT NULL,
    size TEXT,                          -- NULL for all sizes.
    config TEXT NOT NULL,
    pinned_at INTEGER NOT NULL,
    unpinned_at INTEGER                 -- NULL while it holds.
);
CREATE INDEX pins_by_kernel ON pins (kernel, kernel_hash, device_key);

CREATE TABLE loops (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    device_key TEXT NOT NULL,
    name TEXT NOT NULL,
    kernel TEXT NOT NULL,
    size TEXT NOT NULL,
    record TEXT NOT NULL,
    reported_at INTEGER NOT NULL,
    UNIQUE (device_key, name, kernel, size)
);

CREATE TABLE sweeps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kernel TEXT NOT NULL,
    device_key TEXT NOT NULL,
    request TEXT NOT NULL,
    upload BLOB,                        -- A spec that is registered once it proves sound.
    priority INTEGER NOT NULL,
    origin TEXT NOT NULL,
    state TEXT NOT NULL,
    interruptions INTEGER NOT NULL DEFAULT 0,
    queued_at INTEGER NOT NULL,
    started_at INTEGER,
    finished_at INTEGER,
    error TEXT NOT NULL DEFAULT '',
    bad_input INTEGER NOT NULL DEFAULT 0,
    result TEXT
);
CREATE INDEX sweeps_by_state ON sweeps (state, priority DESC, id);

CREATE TABLE profiles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    command TEXT NOT NULL,
    recorded_at INTEGER NOT NULL,
    document TEXT NOT NULL
);

CREATE TABLE misses (
    kernel TEXT NOT NULL REFERENCES kernels ON DELETE CASCADE,
    device_key TEXT NOT NULL,
    size TEXT NOT NULL,
    count INTEGER NOT NULL,
    swept_hash TEXT,                    -- The kernel version for which a sweep was queued.
    PRIMARY KEY (kernel, device_key, size)
) WITHOUT ROWID;
)sql";

// content_hash() and first_real() are defined by define_migration_functions().
constexpr const char* version_2 = R"sql(
-- When the current version was asked for, in microseconds. See Store::put_kernel().
ALTER TABLE kernels ADD COLUMN asked_at_us INTEGER NOT NULL DEFAULT 0;
UPDATE kernels SET asked_at_us = 1000000 * coalesce(
    (SELECT registered_at FROM kernel_versions v
     WHERE v.name = kernels.name AND v.hash = kernels.hash), 0);
ALTER TABLE sweeps ADD COLUMN asked_at_us INTEGER NOT NULL DEFAULT 0;
UPDATE sweeps SET asked_at_us = 1000000 * queued_at WHERE upload IS NOT NULL;

ALTER TABLE verdicts ADD COLUMN notes TEXT NOT NULL DEFAULT '[]';

ALTER TABLE misses ADD COLUMN first_at_us INTEGER NOT NULL DEFAULT 0;
ALTER TABLE misses ADD COLUMN last_at_us INTEGER NOT NULL DEFAULT 0;

-- The bytes of kernels' files, once for each content.
CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    bytes BLOB NOT NULL
);
CREATE TABLE new_kernel_files (
    version INTEGER NOT NULL REFERENCES kernel_versions ON DELETE CASCADE,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,                 -- Of its bytes.
    linked_path TEXT,                   -- Where it is on disk; NULL if its bytes are in contents.
    UNIQUE (version, path)
);
INSERT OR IGNORE INTO contents SELECT content_hash(content), content FROM kernel_files;
INSERT INTO new_kernel_files SELECT version, path, content_hash(content), NULL FROM kernel_files;
DROP TABLE kernel_files;
ALTER TABLE new_kernel_files RENAME TO kernel_files;

CREATE TABLE new_series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kernel_hash TEXT,                   -- NULL while it is hidden; see hidden_series.hpp.
    device_key TEXT NOT NULL,
    size TEXT NOT NULL,
    objective TEXT NOT NULL,
    timer TEXT NOT NULL,
    cache TEXT NOT NULL,
    data TEXT NOT NULL DEFAULT '',      -- The hash of its data set's files, if it has one.
    imported_from TEXT NOT NULL DEFAULT '',
    trial_count INTEGER NOT NULL DEFAULT 0,
    verdict INTEGER,                    -- The latest.
    owner INTEGER,                      -- Of a hidden series: the number of its claim.
    moves_to INTEGER,                   -- Of a hidden series: the series that gets its trials.
    UNIQUE (kernel_hash, device_key, size, objective, timer, cache, data)
);
INSERT INTO sqlite_sequence SELECT 'new_series', seq FROM sqlite_sequence WHERE name = 'series';
INSERT INTO new_series
    SELECT id, kernel_hash, device_key, size, objective, timer, cache, '', imported_from,
           trial_count, verdict, NULL, NULL FROM series;

-- What reports show of every trial has columns, so that they parse no details.
CREATE TABLE new_trials (
    id INTEGER PRIMARY KEY,             -- The order of first trying.
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    config TEXT NOT NULL,
    defines TEXT NOT NULL,              -- The part of the config that reaches the compiler.
    status TEXT NOT NULL,
    time_us REAL,
    finalist INTEGER NOT NULL,
    tied INTEGER NOT NULL,
    low_us REAL NOT NULL DEFAULT 0,     -- 0, as is high_us, where there is no interval.
    high_us REAL NOT NULL DEFAULT 0,
    samples INTEGER NOT NULL DEFAULT 0,
    contended INTEGER NOT NULL DEFAULT 0,
    awkward_size TEXT,                  -- NULL if it was not checked at one.
    grid_x INTEGER NOT NULL DEFAULT 1,
    grid_y INTEGER NOT NULL DEFAULT 1,
    grid_z INTEGER NOT NULL DEFAULT 1,
    block_x INTEGER NOT NULL DEFAULT 1,
    block_y INTEGER NOT NULL DEFAULT 1,
    block_z INTEGER NOT NULL DEFAULT 1,
    dynamic_shared INTEGER NOT NULL DEFAULT 0,
    static_shared INTEGER NOT NULL DEFAULT 0,
    registers INTEGER NOT NULL DEFAULT 0,
    spill_bytes INTEGER NOT NULL DEFAULT 0,
    occupancy REAL NOT NULL DEFAULT 0,
    limiters TEXT NOT NULL DEFAULT '',  -- With commas between.
    compile_ms REAL NOT NULL DEFAULT 0,
    reason TEXT NOT NULL DEFAULT '',
    details TEXT NOT NULL,              -- The other members of its JSON that are not defaults.
    UNIQUE (series, config)
);
INSERT INTO new_trials SELECT
    id, series, config, defines, status, time_us, finalist, tied,
    first_real(json_extract(details, '$.low_us', '$.low_us')),
    first_real(json_extract(details, '$.high_us', '$.high_us')),
    coalesce(json_extract(details, '$.samples'), 0),
    coalesce(json_extract(details, '$.contended'), 0),
    json_extract(details, '$.awkward_size'),
    coalesce(json_extract(details, '$.launch.grid[0]'), 1),
    coalesce(json_extract(details, '$.launch.grid[1]'), 1),
    coalesce(json_extract(details, '$.launch.grid[2]'), 1),
    coalesce(json_extract(details, '$.launch.block[0]'), 1),
    coalesce(json_extract(details, '$.launch.block[1]'), 1),
    coalesce(json_extract(details, '$.launch.block[2]'), 1),
    coalesce(json_extract(details, '$.launch.shared_bytes'), 0),
    coalesce(json_extract(details, '$.resources.static_shared'), 0),
    coalesce(json_extract(details, '$.resources.registers'), 0),
    coalesce(json_extract(details, '$.resources.spill_bytes'), 0),
    first_real(json_extract(details, '$.occupancy', '$.occupancy')),
    coalesce((SELECT group_concat(value, ',') FROM json_each(details, '$.limiters')), ''),
    first_real(json_extract(details, '$.compile_ms', '$.compile_ms')),
    coalesce(json_extract(details, '$.reason'), ''),
    json_remove(details, '$.low_us', '$.high_us', '$.samples', '$.contended', '$.awkward_size',
                '$.launch.grid', '$.launch.block', '$.launch.shared_bytes',
                '$.resources.static_shared', '$.resources.registers', '$.resources.spill_bytes',
                '$.occupancy', '$.limiters', '$.compile_ms', '$.reason')
    FROM trials;
-- Version 1 gave another tool's time as both ends of an interval that was never measured.
UPDATE new_trials SET low_us = 0, high_us = 0 WHERE low_us = high_us
    AND series IN (SELECT id FROM series WHERE timer = 'imported');

DROP TABLE trials;
DROP TABLE series;
ALTER TABLE new_series RENAME TO series;
ALTER TABLE new_trials RENAME TO trials;
CREATE INDEX trials_by_time ON trials (series, time_us) WHERE status = 'ok';
CREATE INDEX trials_by_defines ON trials (series, defines, status, time_us)
    WHERE time_us IS NOT NULL;
CREATE INDEX finalists ON trials (series) WHERE finalist OR tied;
CREATE INDEX notable_trials ON trials (series)
    WHERE status IN ('wrong_output', 'crashed', 'timed_out') OR awkward_size IS NOT NULL;
CREATE TRIGGER count_trial AFTER INSERT ON trials BEGIN
    UPDATE series SET trial_count = trial_count + 1 WHERE id = new.series;
END;
)sql";

// A label is the JSON of a Label.
constexpr const char* version_3 = R"sql(
-- A draft has never been its name's served version. See versions.hpp.
ALTER TABLE kernel_versions ADD COLUMN draft INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sweeps ADD COLUMN draft INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sweeps ADD COLUMN kernel_hash TEXT NOT NULL DEFAULT '';
ALTER TABLE sweeps ADD COLUMN label TEXT NOT NULL DEFAULT '{}';
ALTER TABLE verdicts ADD COLUMN label TEXT NOT NULL DEFAULT '{}';
ALTER TABLE pins ADD COLUMN pinned_by TEXT NOT NULL DEFAULT '{}';
ALTER TABLE pins ADD COLUMN unpinned_by TEXT NOT NULL DEFAULT '{}';

-- Its rows outlive their kernel, so that they can tell who deleted it.
CREATE TABLE version_changes (
    id INTEGER PRIMARY KEY,
    kernel TEXT NOT NULL,
    kernel_hash TEXT NOT NULL,
    kind TEXT NOT NULL,
    changed_at INTEGER NOT NULL,
    label TEXT NOT NULL
);
CREATE INDEX version_changes_by_kernel ON version_changes (kernel);
)sql";

constexpr const char* version_4 = R"sql(
-- See substitutes.hpp.
CREATE TABLE substitutes (
    kernel_hash TEXT NOT NULL,
    device_key TEXT NOT NULL,
    config TEXT NOT NULL,
    confirmed INTEGER NOT NULL,
    stored_at_us INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (kernel_hash, device_key, config)
);
)sql";

std::string_view bytes_of(sqlite3_value* value) {
    const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
    return {bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

void sql_content_hash(sqlite3_context* call, int /*count*/, sqlite3_value** values) {
    sqlite3_result_text(call, content_hash(bytes_of(values[0])).c_str(), -1, SQLITE_TRANSIENT);
}

/// The number that a JSON list starts with, or 0. SQLite's own reading of a decimal number may be
/// off by one bit, and json_extract() leaves a number's text as it is only inside a list.
void sql_first_real(sqlite3_context* call, int /*count*/, sqlite3_value** values) {
    double real = 0;
    if (const std::string_view list = bytes_of(values[0]); !list.empty()) {
        std::from_chars(list.data() + 1, list.data() + list.size(), real);
    }
    sqlite3_result_double(call, real);
}

}  // namespace

void define_migration_functions(sqlite3* connection) {
    for (const auto& [name, function] :
         {std::pair{"content_hash", &sql_content_hash}, std::pair{"first_real", &sql_first_real}}) {
        sqlite3_create_function(connection, name, 1, SQLITE_UTF8 | SQLITE_DIRECTONLY, nullptr,
                                function, nullptr, nullptr);
    }
}

std::span<const char* const> schema_migrations() {
    static constexpr std::array scripts = {version_1, version_2, version_3, version_4};
    return scripts;
}

}  // namespace warpfit
