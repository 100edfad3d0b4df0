// Which stored subject a name means.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/db/database.h"

namespace face::store {

// The name under which to store this person: its normal form, unless they are stored under another
// usual spelling of it.
std::string subject_named(Database& database, std::string_view name);

// Every stored name with the same normal form, or else that form alone. Reads all subjects.
std::vector<std::string> all_subjects_named(Database& database, std::string_view name);

}  // namespace face::store
