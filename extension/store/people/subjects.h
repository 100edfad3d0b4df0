// Naming people, making two of them one, and giving a face to another.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/db/database.h"

namespace face::store {

// Whether the name is one that clustering gave, such as unnamed-12.
bool is_provisional(std::string_view subject);

// An ORDER BY for the column `subject`, under which unnamed-9 comes before unnamed-10.
inline constexpr std::string_view by_subject =
    "iif(subject GLOB 'unnamed-[0-9]*', length(subject), 0), subject";

// One that nobody has, for the person whose first face this is.
std::string provisional_name(Database& database, int64_t image_id);

// These throw Error for an unknown subject or image, and change all or nothing.

void require_subject(Database& database, std::string_view name);

// Refuses a name that is taken.
void rename_subject(Database& database, const std::string& old_name, const std::string& new_name);

// `into` keeps their row, and gains the attributes that they lack. Returns how many images moved.
int64_t merge_subjects(Database& database, const std::string& name, const std::string& into_name);

// The subject may be a new one. Without any, the face gets a provisional subject of its own.
// Returns the name.
std::string move_face(Database& database, int64_t image_id,
                      const std::optional<std::string>& subject);

}  // namespace face::store
