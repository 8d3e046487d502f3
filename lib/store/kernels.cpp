#include <fmt/format.h>

#include <chrono>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "store/database.hpp"
#include "store/store.hpp"

namespace warpfit {
namespace {

constexpr std::string_view select_entries = R"(
    SELECT name, hash, spec IS NOT NULL, registered_at,
           (SELECT count(*) FROM kernel_versions WHERE name = kernels.name),
           (SELECT sum(trial_count) FROM series WHERE kernel_hash = kernels.hash)
    FROM kernels JOIN kernel_versions USING (name, hash))";

KernelEntry read_entry(const Rows& row) {
    return {.name = row.text(0),
            .hash = row.text(1),
            .has_spec = row.integer(2) != 0,
            .registered_at = row.integer(3),
            .version_count = row.integer(4),
            .trial_count = row.integer(5)};
}

std::string hash_of_files(const SpecFiles& files) {
    Hasher hasher;
    hasher.add(files.text);
    for (const auto& [path, content] : files.files) {
        hasher.add(path).add(content);
    }
    return hasher.hash();
}

void make_current(Store& store, const std::string& name, const std::string& hash) {
    store.database().execute(
        "INSERT INTO kernels (name, hash) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET hash = ?2",
        name, hash);
    store.raise_revision(hash);
}

}  // namespace

void Store::put_kernel(const Spec& spec) {
    const std::string content = hash_of_files(spec.files);
    Transaction transaction(*this);
    if (database_->integer("SELECT 1 FROM kernels JOIN kernel_versions USING (name, hash)"
                           " WHERE name = ? AND hash = ? AND content_hash = ?",
                           spec.name, spec.hash, content)) {
        return;
    }
    make_current(*this, spec.name, spec.hash);
    std::string defines;
    for (const Tunable& tunable : spec.tunables) {
        defines += tunable.is_define ? (defines.empty() ? "" : ",") + tunable.name : "";
    }
    database_->execute("DELETE FROM kernel_versions WHERE name = ? AND hash = ?", spec.name,
                       spec.hash);
    database_->execute(
        "INSERT INTO kernel_versions (name, hash, registered_at, defines, content_hash, origin,"
        " spec) VALUES (?, ?, ?, ?, ?, ?, ?)",
        spec.name, spec.hash, unix_now(), defines, content, spec.files.origin, spec.files.text);
    const std::int64_t version = database_->last_inserted_id();
    for (const auto& [path, bytes] : spec.files.files) {
        database_->execute("INSERT INTO kernel_files VALUES (?, ?, ?)", version, path, Blob{bytes});
    }
    transaction.commit();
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
    Rows version = database_->query(
        "SELECT id, origin, spec FROM kernel_versions"
        " WHERE name = ? AND hash = ? AND spec IS NOT NULL",
        name, hash);
    if (!version.next()) {
        return std::nullopt;
    }
    SpecFiles files{.origin = version.text(1), .text = version.text(2)};
    for (Rows file = database_->query("SELECT path, content FROM kernel_files WHERE version = ?",
                                      version.integer(0));
         file.next();) {
        files.files[file.text(0)] = file.text(1);
    }
    return parse_spec(std::move(files));
}

std::vector<std::string> Store::kernel_versions(const std::string& name) {
    std::vector<std::string> hashes;
    for (Rows row = database_->query("SELECT v.hash FROM kernel_versions v JOIN kernels k USING"
                                     " (name) WHERE name = ? ORDER BY v.hash != k.hash, id DESC",
                                     name);
         row.next();) {
        hashes.push_back(row.text(0));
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
    // Following the clock keeps a number from coming back after a deletion or a restored backup.
    const auto now_us =
        std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
    database_->execute("UPDATE kernels SET revision = max(revision + 1, ?) WHERE hash = ?", now_us,
                       kernel_hash);
}

}  // namespace warpfit
