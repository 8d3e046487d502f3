#include "store/store.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "store/database.hpp"
#include "store/hidden_series.hpp"
#include "store/schema.hpp"

namespace warpfit {
namespace {

constexpr std::int64_t application_id = 0x77666974;  // "wfit"

/// Refuses, without having changed it, a database that this program cannot use.
std::size_t schema_version(Database& database) {
    Rows row = database.query(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version");
    row.next();
    const bool empty = row.integer(0) == 0 && row.integer(1) == 0 && row.integer(2) == 0;
    if (!empty && row.integer(0) != application_id) {
        throw Failure(fmt::format("{}: not a warpfit store, but another program's SQLite database",
                                  database.file().string()));
    }
    const auto version = static_cast<std::size_t>(row.integer(1));
    if (version > schema_migrations().size()) {
        throw Failure(fmt::format(
            "{}: the store is from a newer warpfit (schema version {}, and this one reads up to "
            "{}); upgrade warpfit, or pick another store with --db",
            database.file().string(), version, schema_migrations().size()));
    }
    return version;
}

void migrate(Store& store) {
    Database& database = store.database();
    define_migration_functions(database.handle());
    Transaction transaction(store);
    // Another process may have got there first, so the version is read again under the lock.
    for (const char* script : schema_migrations().subspan(schema_version(database))) {
        database.execute_script(script);
    }
    database.execute_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                        application_id, schema_migrations().size())
                                .c_str());
    transaction.commit();
}

}  // namespace

Store::Store(const std::filesystem::path& file) {
    try {
        open_to_write(file);
    } catch (const StoreReadOnly&) {
        open_to_read(file, std::current_exception());
    } catch (const StoreFull&) {
        open_to_read(file, std::current_exception());
    }
}

Store::Store() = default;

Store Store::open_as_found(const std::filesystem::path& file) {
    if (std::error_code failed; std::filesystem::file_size(file, failed) == 0 || failed) {
        throw InputError(fmt::format("{}: not a warpfit store: {}", file.string(),
                                     failed ? failed.message() : "the file is empty"));
    }
    const auto refusal =
        std::make_exception_ptr(StoreReadOnly(file.string() + ": it was opened only to be read"));
    if (Database probe(file, file, refusal); schema_version(probe) < schema_migrations().size()) {
        Store store;
        store.open_to_read(file, refusal);
        return store;
    }
    return Store(file);
}

void Store::open_to_write(const std::filesystem::path& file) {
    database_ = std::make_unique<Database>(file);
    const std::size_t version = schema_version(*database_);
    if (version == 0) {
        // Lets the file shrink in short steps. It takes effect only before the first write.
        database_->execute_script("PRAGMA auto_vacuum = INCREMENTAL");
    }
    database_->choose_journal();
    database_->execute_script("PRAGMA journal_size_limit = 16777216");
    if (version < schema_migrations().size()) {
        // A migration replaces tables, and dropping one must not cascade.
        database_->execute_script("PRAGMA foreign_keys = OFF");
        migrate(*this);
    }
    database_->execute_script("PRAGMA foreign_keys = ON");
    try {
        if (version > 0 && version < schema_migrations().size()) {
            give_back_space(*this);
        }
        settle_abandoned_series(*this);
    } catch (const StoreFull&) {  // NOLINT(bugprone-empty-catch): the store is usable as it is.
    }
}

void Store::open_to_read(const std::filesystem::path& file, const std::exception_ptr& refusal) {
    database_.reset();
    if (std::error_code unknown; !std::filesystem::exists(file, unknown)) {
        std::rethrow_exception(refusal);
    }
    database_ = std::make_unique<Database>(file, file, refusal);
    const std::size_t version = schema_version(*database_);
    if (version == 0) {
        std::rethrow_exception(refusal);
    }
    if (version < schema_migrations().size()) {
        // A migrated copy is read in its place. Once open, that outlives its folder.
        const TemporaryFolder folder;
        const std::filesystem::path copy = folder.path() / "copy.db";
        database_->execute("VACUUM INTO ?", copy.string());
        open_to_write(copy);
        database_.reset();
        database_ = std::make_unique<Database>(file, copy, refusal);
    }
}

Store::Store(Store&&) noexcept = default;

Store::~Store() = default;

std::filesystem::path Store::default_file() { return data_folder() / "warpfit.db"; }

const std::filesystem::path& Store::file() const { return database_->file(); }

void Store::require_writable() const { database_->require_writable(); }

Transaction::Transaction(Store& store, Kind kind)
    : database_(store.database()), nested_(database_.in_transaction()) {
    // A writer takes the lock at once: SQLite does not wait for one that upgrades from reading.
    database_.execute(nested_ ? "SAVEPOINT nested" : kind == write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
    // After some errors, such as a full disk, SQLite has rolled back by itself.
    if (!committed_ && database_.in_transaction()) {
        try {
            database_.execute_script(nested_ ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK");
        } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the first error is under way.
        }
    }
}

void Transaction::commit() {
    database_.execute(nested_ ? "RELEASE nested" : "COMMIT");
    committed_ = true;
}

}  // namespace warpfit
