// Creating the tables of schema/, and recognising them.
#pragma once

#include "store/database.h"

namespace face::store {

inline constexpr int schema_format = 1;

// False for a database without the tables. Throws Error for one of a newer format.
bool has_schema(Database& database);

// Throws Error unless has_schema().
void require_schema(Database& database);

// Inside the host's transaction, takes the write lock before anything is read: SQLite waits for a
// lock only if it holds none.
void prepare_to_write(Database& database);

// Does nothing, and so works read-only, if the tables are there.
void create_schema(Database& database);

}  // namespace face::store
