#include "store/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <chrono>
#include <cstring>
#include <thread>

#include "base/error.hpp"
#include "store/store.hpp"
#include "store/store_file.hpp"

namespace warpfit {
namespace {

// SQLite's own handler backs off to 100 ms, at which a busy writer can starve the others.
int wait_for_lock(void* /*unused*/, int attempts) {
    constexpr int attempts_in_a_minute = 30'000;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return attempts < attempts_in_a_minute ? 1 : 0;
}

// SQLite binds a null pointer as NULL, and an empty view may hold one.
const char* first_byte(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

std::string file_uri(const std::filesystem::path& file) {
    std::string uri = "file://";
    for (const char letter : std::filesystem::absolute(file).string()) {
        uri += letter == '%' || letter == '?' || letter == '#' ? fmt::format("%{:02x}", +letter)
                                                               : std::string(1, letter);
    }
    return uri;
}

}  // namespace

void Rows::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Rows::~Rows() {
    if (statement_) {
        sqlite3_reset(handle());
        sqlite3_clear_bindings(handle());
        database_.idle_.insert(std::move(statement_));
    }
}

bool Rows::next() {
    const int code = sqlite3_step(handle());
    database_.check(code);
    return code == SQLITE_ROW;
}

bool Rows::is_null(int column) const {
    return sqlite3_column_type(handle(), column) == SQLITE_NULL;
}

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(handle(), column); }

double Rows::real(int column) const { return sqlite3_column_double(handle(), column); }

std::string_view Rows::view(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle(), column));
    return bytes == nullptr ? "" : std::string_view(bytes, sqlite3_column_bytes(handle(), column));
}

void Rows::bind(int place, std::nullopt_t) { database_.check(sqlite3_bind_null(handle(), place)); }

void Rows::bind(int place, std::int64_t value) {
    database_.check(sqlite3_bind_int64(handle(), place, value));
}

void Rows::bind(int place, double value) {
    database_.check(sqlite3_bind_double(handle(), place, value));
}

void Rows::bind(int place, std::string_view value) {
    database_.check(sqlite3_bind_text64(handle(), place, first_byte(value), value.size(),
                                        SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Rows::bind(int place, Blob value) {
    database_.check(sqlite3_bind_blob64(handle(), place, first_byte(value.bytes),
                                        value.bytes.size(), SQLITE_TRANSIENT));
}

void Database::Close::operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }

Database::Database(std::filesystem::path file) : file_(std::move(file)) {
    prepare_store_file(file_);
    // An absolute path is never taken for ":memory:" or a URI.
    connect(std::filesystem::absolute(file_), SQLITE_OPEN_READWRITE);
}

Database::Database(std::filesystem::path file, const std::filesystem::path& source,
                   std::exception_ptr refusal)
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it is kept to be thrown later.
    : file_(std::move(file)), refusal_(std::move(refusal)) {
    const auto size_of = [&](const char* suffix) {
        std::error_code absent;
        const auto bytes = std::filesystem::file_size(companion_file(source, suffix), absent);
        return absent ? 0 : bytes;
    };
    // SQLite reads a database in WAL mode through the index in its -shm file, and would create
    // that.
    // A real index has at least 32 KiB; a full disk leaves a stub.
    const bool shared = size_of("-shm") >= 32768 || size_of("-journal") > 0;
    const bool log_without_index = !shared && size_of("-wal") > 0;
    connect(file_uri(source) + (shared              ? ""
                                : log_without_index ? "?vfs=unix-none"
                                                    : "?immutable=1"),
            SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    sqlite3_db_config(handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    if (log_without_index) {
        execute_script("PRAGMA locking_mode = EXCLUSIVE");  // The index is then built in memory.
    }
}

void Database::connect(const std::string& name, int flags) {
    sqlite3* opened = nullptr;
    const int code = sqlite3_open_v2(name.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    check(code);
    sqlite3_busy_handler(opened, wait_for_lock, nullptr);
}

void Database::execute_script(const char* sql) {
    check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::choose_journal() {
    // With a log and NORMAL, a power cut can lose the last writes but never damages the file. A
    // rollback journal needs FULL for that.
    const char* pragmas = needs_rollback_journal(file_)
                              ? "PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL"
                              : "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL";
    // The switch upgrades a read lock, for which SQLite does not call the busy handler.
    int code = SQLITE_BUSY;
    for (int attempts = 0; code == SQLITE_BUSY && attempts < 5000; ++attempts) {
        code = sqlite3_exec(handle(), pragmas, nullptr, nullptr, nullptr);
        if (code == SQLITE_BUSY) {
            wait_for_lock(nullptr, attempts);
        }
    }
    check(code);
}

void Database::checkpoint() {
    // While it waited for readers, it would hold up every writer.
    sqlite3_busy_handler(handle(), nullptr, nullptr);
    sqlite3_wal_checkpoint_v2(handle(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
    sqlite3_busy_handler(handle(), wait_for_lock, nullptr);
}

void Database::require_writable() const {
    if (refusal_) {
        std::rethrow_exception(refusal_);
    }
}

void Database::throw_damaged() const {
    throw Failure(
        file_.string() +
        ": the store is damaged; restore a backup, or salvage it with sqlite3's .recover");
}

std::int64_t Database::last_inserted_id() const { return sqlite3_last_insert_rowid(handle_.get()); }

bool Database::in_transaction() const { return sqlite3_get_autocommit(handle_.get()) == 0; }

std::int64_t Database::changes() const { return sqlite3_changes(handle_.get()); }

Rows Database::prepare(std::string_view sql) {
    auto found = idle_.find(sql);
    if (found == idle_.end()) {
        sqlite3_stmt* statement = nullptr;
        check(sqlite3_prepare_v3(handle_.get(), sql.data(), static_cast<int>(sql.size()),
                                 SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
        found = idle_.emplace(sql, statement);
    }
    return {*this, idle_.extract(found)};
}

void Database::check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) {
        return;
    }
    const auto about_file = [&](std::string_view cause) {
        return fmt::format("{}: {}", file_.string(), cause);
    };
    const int cause = sqlite3_system_errno(handle_.get());
    const bool from_system = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0;
    if (code == SQLITE_FULL ||
        (from_system && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG))) {
        throw StoreFull(
            about_file("the disk or the quota is full. What was stored is safe; free some space "
                       "and try again"));
    }
    if (code == SQLITE_NOTADB) {
        throw Failure(about_file("not a warpfit store, or its first page is damaged"));
    }
    if (code == SQLITE_CORRUPT) {
        throw_damaged();
    }
    if (code == SQLITE_BUSY) {
        throw StoreBusy(about_file("another process keeps the store locked"));
    }
    if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN) {
        if (code == SQLITE_READONLY) {
            require_writable();
        }
        require_writable_folder(file_);
    }
    throw Failure(
        about_file(fmt::format("{}{}{}", sqlite3_errmsg(handle_.get()), from_system ? ": " : "",
                               from_system ? std::strerror(cause) : "")));
}

std::int64_t unix_now() { return unix_now_us() / 1'000'000; }

std::int64_t unix_now_us() {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

}  // namespace warpfit
