// Creating the tables of schema/, and recognising them.
#pragma once

#include <functional>
#include <string_view>

#include "store/db/database.h"

namespace face::store {

inline constexpr int schema_format = 2;

// 0 for a database without the tables. Throws Error for a newer one than schema_format.
int stored_format(Database& database);

// Throws Error, saying what to do, unless the tables are there and of the current format.
void require_schema(Database& database);

// Creates the tables or migrates them, wholly or not at all. Does nothing, and so works read-only,
// if they are current.
void create_schema(Database& database);

// Whether schema/ defines a trigger of that name.
bool is_own_trigger(std::string_view name);

// Throws Error if another face database is attached and being read. An image id in the statement
// may then be one of that database's, and would be taken for someone else's in `main`.
void refuse_attached_ids(Database& database);

// As Database::atomically(), with a clear error where the tables are missing or of another format.
void write(Database& database, const std::function<void()>& work);

// Inside the host's transaction, takes the write lock before anything is read: SQLite waits for a
// lock only if it holds none.
void prepare_to_write(Database& database);

}  // namespace face::store
