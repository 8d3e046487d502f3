#pragma once

#include <span>

struct sqlite3;

namespace warpfit {

/// Script i takes a database from schema version i to i + 1; an empty file has version 0.
/// A released script never changes: a change of schema is a new one at the end.
std::span<const char* const> schema_migrations();

/// Defines the SQL functions that those scripts call.
void define_migration_functions(sqlite3* connection);

}  // namespace warpfit
