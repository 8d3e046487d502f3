#include <fmt/format.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "store/records.hpp"
#include "store/store.hpp"

namespace warpfit {
namespace {

constexpr std::string_view select_entries = R"(
    SELECT name, hash, spec IS NOT NULL, registered_at,
           (SELECT count(*) FROM kernel_versions WHERE name = kernels.name),
           (SELECT sum(trial_count) FROM series WHERE kernel_hash = kernels.hash), draft,
           (SELECT sum(draft) FROM kernel_versions WHERE name = kernels.name)
    FROM kernels JOIN kernel_versions USING (name, hash))";

KernelEntry read_entry(const Rows& row) {
    return {.name = row.text(0),
            .hash = row.text(1),
            .has_spec = row.integer(2) != 0,
            .registered_at = row.integer(3),
            .version_count = row.integer(4),
            .trial_count = row.integer(5),
            .draft = row.integer(6) != 0,
            .draft_count = row.integer(7)};
}

std::string hash_of_files(const SpecFiles& files) {
    Hasher hasher;
    hasher.add(files.text);
    for (const auto& [path, content] : files.files) {
        hasher.add(path).add(content);
    }
    for (const auto& [name, link] : files.linked) {
        hasher.add(name).add(link.path).add(link.hash);
    }
    return hasher.hash();
}

}  // namespace

void make_current(Store& store, const std::string& name, const std::string& hash) {
    store.database().execute(
        "INSERT INTO kernels (name, hash) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET hash = ?2",
        name, hash);
    store.raise_revision(hash);
}

void put_version(Database& database, const Spec& spec, bool draft) {
    std::string defines;
    for (const Tunable& tunable : spec.tunables) {
        defines += tunable.is_define ? (defines.empty() ? "" : ",") + tunable.name : "";
    }
    const bool replaced =
        database.execute("DELETE FROM kernel_versions WHERE name = ? AND hash = ?", spec.name,
                         spec.hash) > 0;
    database.execute(
        "INSERT INTO kernel_versions (name, hash, registered_at, defines, content_hash, origin,"
        " spec, draft) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        spec.name, spec.hash, unix_now(), defines, hash_of_files(spec.files), spec.files.origin,
        spec.files.text, draft);
    const std::int64_t version = database.last_inserted_id();
    for (const auto& [path, bytes] : spec.files.files) {
        const std::string hash = content_hash(bytes);
        if (!database.integer("SELECT 1 FROM contents WHERE hash = ?", hash)) {
            database.execute("INSERT INTO contents VALUES (?, ?)", hash, Blob{bytes});
        }
        database.execute("INSERT INTO kernel_files VALUES (?, ?, ?, NULL)", version, path, hash);
    }
    for (const auto& [name, link] : spec.files.linked) {
        database.execute("INSERT INTO kernel_files VALUES (?, ?, ?, ?)", version, name, link.hash,
                         link.path);
    }
    if (replaced) {
        delete_unused_contents(database);
    }
}

void delete_unused_contents(Database& database) {
    database.execute(
        "DELETE FROM contents WHERE hash NOT IN"
        " (SELECT hash FROM kernel_files WHERE linked_path IS NULL)");
}

void Store::put_kernel(const Spec& spec, std::optional<std::int64_t> asked_at_us,
                       const Label& label) {
    const std::string files_hash = hash_of_files(spec.files);
    Transaction transaction(*this);
    const std::int64_t asked = asked_at_us ? *asked_at_us : request_time(spec.name);
    // A draft, or a version that only has imported results, gives way to any spec.
    if (asked == 0 ||
        database_->integer("SELECT 1 FROM kernels JOIN kernel_versions USING (name, hash)"
                           " WHERE name = ? AND asked_at_us > ? AND spec IS NOT NULL AND NOT draft",
                           spec.name, asked)) {
        put_draft(spec, label);
    } else {
        if (!database_->integer("SELECT 1 FROM kernels JOIN kernel_versions USING (name, hash)"
                                " WHERE name = ? AND hash = ? AND content_hash = ? AND NOT draft",
                                spec.name, spec.hash, files_hash)) {
            make_current(*this, spec.name, spec.hash);
            put_version(*database_, spec, /*draft=*/false);
            record_change(*database_, spec.name,
                          {ChangeKind::registered, spec.hash, unix_now(), label});
        }
        database_->execute("UPDATE kernels SET asked_at_us = ? WHERE name = ?", asked, spec.name);
    }
    transaction.commit();
}

void Store::put_draft(const Spec& spec, const Label& label) {
    const std::string files_hash = hash_of_files(spec.files);
    Transaction transaction(*this);
    if (!database_->integer("SELECT 1 FROM kernel_versions WHERE name = ? AND hash = ?"
                            " AND spec IS NOT NULL AND (content_hash = ? OR NOT draft)",
                            spec.name, spec.hash, files_hash)) {
        if (!database_->integer("SELECT 1 FROM kernels JOIN kernel_versions USING (name, hash)"
                                " WHERE name = ? AND spec IS NOT NULL AND NOT draft",
                                spec.name)) {
            make_current(*this, spec.name, spec.hash);
        }
        put_version(*database_, spec, /*draft=*/true);
        raise_revision(spec.hash);
        record_change(*database_, spec.name, {ChangeKind::drafted, spec.hash, unix_now(), label});
    }
    transaction.commit();
}

std::int64_t Store::request_time(const std::string& name) {
    const auto latest = database_->integer("SELECT asked_at_us FROM kernels WHERE name = ?", name);
    return std::max(unix_now_us(), latest.value_or(0) + 1);
}

void Store::put_imported_kernel(const std::string& name, const std::string& hash) {
    Transaction transaction(*this);
    if (!database_->integer("SELECT 1 FROM kernels JOIN kernel_versions USING (name, hash)"
                            " WHERE name = ? AND spec IS NOT NULL",
                            name)) {
        make_current(*this, name, hash);
    }
    database_->execute(
        "INSERT OR IGNORE INTO kernel_versions (name, hash, registered_at) VALUES (?, ?, ?)", name,
        hash, unix_now());
    transaction.commit();
}

Spec Store::kernel(const std::string& name) {
    const Transaction moment(*this, Transaction::read);
    std::optional<Spec> spec = kernel_version(name, kernel_entry(name).hash);
    if (!spec) {
        throw NotFound(
            fmt::format("kernel \"{}\" has results, imported or of a capture, but no spec; add one "
                        "with `warpfit register`",
                        name));
    }
    return std::move(*spec);
}

std::optional<Spec> Store::kernel_version(const std::string& name, const std::string& hash) {
    std::optional<SpecFiles> files = kernel_files(name, hash);
    return files ? std::optional(parse_spec(std::move(*files), Trust::local)) : std::nullopt;
}

std::optional<SpecFiles> Store::kernel_files(const std::string& name, const std::string& hash) {
    Rows version = database_->query(
        "SELECT id, origin, spec FROM kernel_versions"
        " WHERE name = ? AND hash = ? AND spec IS NOT NULL",
        name, hash);
    if (!version.next()) {
        return std::nullopt;
    }
    SpecFiles files{.origin = version.text(1), .text = version.text(2)};
    for (Rows file = database_->query(
             "SELECT path, linked_path, f.hash, bytes FROM kernel_files f LEFT JOIN contents c"
             " ON linked_path IS NULL AND c.hash = f.hash WHERE version = ?",
             version.integer(0));
         file.next();) {
        if (file.is_null(1)) {
            files.files[file.text(0)] = file.text(3);
        } else {
            files.linked[file.text(0)] = {file.text(1), file.text(2)};
        }
    }
    return files;
}

std::vector<std::string> Store::kernel_versions(const std::string& name) {
    std::vector<std::string> hashes;
    for (KernelVersion& version : versions_of(*this, name)) {
        hashes.push_back(std::move(version.hash));
    }
    return hashes;
}

KernelEntry Store::kernel_entry(const std::string& name) {
    if (Rows row = database_->query(fmt::format("{} WHERE name = ?", select_entries), name);
        row.next()) {
        return read_entry(row);
    }
    std::vector<std::string> names;
    for (Rows row = database_->query("SELECT name FROM kernels"); row.next();) {
        names.push_back(row.text(0));
    }
    const std::string shown = name.substr(0, 200);
    throw NotFound(
        fmt::format("no kernel is named \"{}\"{}; `warpfit kernels` lists those that are known",
                    shown, did_you_mean(shown, names)));
}

std::vector<KernelEntry> Store::kernels(const std::string& after, std::int64_t limit) {
    std::vector<KernelEntry> entries;
    for (Rows row = database_->query(
             fmt::format("{} WHERE name > ? ORDER BY name LIMIT ?", select_entries), after, limit);
         row.next();) {
        entries.push_back(read_entry(row));
    }
    return entries;
}

std::int64_t Store::revision(const std::string& name) {
    return database_->integer("SELECT revision FROM kernels WHERE name = ?", name).value_or(0);
}

void Store::raise_revision(const std::string& kernel_hash) {
    // Caches compare revisions. A plain counter could repeat one after a deletion or a restored
    // backup, so the revision follows the clock.
    database_->execute(
        "UPDATE kernels SET revision = max(revision + 1, ?1) WHERE hash = ?2"
        " OR name IN (SELECT name FROM kernel_versions WHERE hash = ?2)",
        unix_now_us(), kernel_hash);
}

}  // namespace warpfit
