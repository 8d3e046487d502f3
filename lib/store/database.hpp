#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

/// SQLite for the files of lib/store. Nothing outside them writes SQL.
namespace warpfit {

class Database;

/// Bytes that need not be text.
struct Blob {
    std::string_view bytes;
};

/// A running statement: `for (auto row = db.query(...); row.next();)`. Columns count from 0.
class Rows {
public:
    Rows(Rows&& other) noexcept = default;
    ~Rows();

    bool next();
    bool is_null(int column) const;
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string text(int column) const { return std::string(view(column)); }
    /// Of a blob too; empty for NULL. It is valid until the next row.
    std::string_view view(int column) const;

private:
    friend class Database;
    struct Finalize {
        void operator()(sqlite3_stmt* statement) const;
    };
    using Prepared =
        std::multimap<std::string, std::unique_ptr<sqlite3_stmt, Finalize>, std::less<>>;

    Rows(Database& database, Prepared::node_type statement)
        : database_(database), statement_(std::move(statement)) {}
    sqlite3_stmt* handle() const { return statement_.mapped().get(); }

    void bind(int place, std::nullopt_t);
    void bind(int place, std::int64_t value);
    void bind(int place, double value);
    void bind(int place, std::string_view value);
    void bind(int place, Blob value);
    void bind(int place, std::integral auto value) {
        bind(place, static_cast<std::int64_t>(value));
    }
    template <class Held>
    void bind(int place, const std::optional<Held>& value) {
        value ? bind(place, *value) : bind(place, std::nullopt);
    }

    Database& database_;
    Prepared::node_type statement_;
};

/// One connection. It prepares each statement once, and waits up to a minute for other writers.
/// Every error is a Failure that names the file and says what to do.
class Database {
public:
    /// To read and write. A file that it creates is for its owner alone.
    explicit Database(std::filesystem::path file);
    /// To read `source` without creating any file beside it. Messages speak of `file`, and an
    /// attempt to write throws `refusal`.
    Database(std::filesystem::path file, const std::filesystem::path& source,
             std::exception_ptr refusal);

    const std::filesystem::path& file() const { return file_; }

    /// One statement, with a value for each `?`, or for `?1`, `?2` and so on.
    template <class... Values>
    Rows query(std::string_view sql, const Values&... values) {
        Rows rows = prepare(sql);
        [[maybe_unused]] int place = 0;
        (rows.bind(++place, values), ...);
        return rows;
    }

    /// Runs a statement to its end, and returns the number of rows that it changed.
    template <class... Values>
    std::int64_t execute(std::string_view sql, const Values&... values) {
        for (Rows rows = query(sql, values...); rows.next();) {
        }
        return changes();
    }

    /// The first column of the first row; nothing if there is no row or it is NULL.
    template <class... Values>
    std::optional<std::int64_t> integer(std::string_view sql, const Values&... values) {
        Rows rows = query(sql, values...);
        return rows.next() && !rows.is_null(0) ? std::optional(rows.integer(0)) : std::nullopt;
    }

    void execute_script(const char* sql);
    /// A write-ahead log on a local disk, and a rollback journal on a network file system.
    void choose_journal();
    /// Moves the write-ahead log into the file and empties it, as far as that needs no waiting.
    void checkpoint();
    /// Throws what a write would, if it was opened only to read.
    void require_writable() const;
    [[noreturn]] void throw_damaged() const;
    sqlite3* handle() const { return handle_.get(); }
    std::int64_t last_inserted_id() const;
    bool in_transaction() const;

private:
    friend class Rows;
    struct Close {
        void operator()(sqlite3* handle) const;
    };

    void connect(const std::string& name, int flags);
    Rows prepare(std::string_view sql);
    std::int64_t changes() const;
    void check(int code) const;

    std::filesystem::path file_;
    std::exception_ptr refusal_;
    std::unique_ptr<sqlite3, Close> handle_;
    Rows::Prepared idle_;  ///< Running statements are taken out, so that queries may nest.
};

/// Unix time in seconds, the unit of stored times unless a column's name ends in `_us`.
std::int64_t unix_now();
std::int64_t unix_now_us();

}  // namespace warpfit
