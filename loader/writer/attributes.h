// Attributes as the JSON that the tables hold.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "loader/records.h"
#include "loader/writer/faults.h"
#include "store/db/database.h"

namespace face::loader {

std::string to_json(const Attributes& attributes);

// `stored` with `attributes` added, or nothing if that changes nothing. `owner` is for messages.
std::optional<std::string> merge_attributes(std::string_view stored, const Attributes& attributes,
                                            std::string_view owner, Faults& faults);

// The new attributes of each subject whose attributes change.
using SubjectChanges = std::map<std::string, std::string>;

SubjectChanges plan_subjects(store::Database& database, const Dataset& dataset, Faults& faults);

}  // namespace face::loader
