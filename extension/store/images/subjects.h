// Which stored subject a name means.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/db/database.h"

namespace face::store {

// The name under which to store this person: its normal form, unless they are stored under another
// usual spelling of it.
std::string subject_named(Database& database, std::string_view name);

// For each name's normal form, every stored name that has it, or else that form alone. Reads all
// subjects.
std::map<std::string, std::vector<std::string>> spellings_of(Database& database,
                                                             std::span<const std::string> names);

}  // namespace face::store
