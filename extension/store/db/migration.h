// Bringing a database of an earlier format to the current one.
#pragma once

#include <string_view>

#include "store/db/database.h"

namespace face::store {

// Call it inside a transaction. What a user added to the tables is kept: their columns, indexes and
// triggers, and the rows of their own tables that refer to ours.
void migrate(Database& database, int from_format, std::string_view current_schema);

}  // namespace face::store
