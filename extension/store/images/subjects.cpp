// Names that were stored by an earlier version, or by plain SQL, may be in any form.
#include "store/images/subjects.h"

#include <algorithm>

#include "support/unicode.h"

namespace face::store {

std::string subject_named(Database& database, std::string_view name) {
  const std::string normal = normal_name(name);
  const std::vector<std::string> stored = database.strings(
      "SELECT name FROM main.face_subjects"
      " WHERE name IN (?1, ?2, ?3, ?2 || ' ', replace(?2, ' ', char(160)))",
      name, normal, decomposed(normal));
  if (std::ranges::count(stored, name) != 0) return std::string(name);
  return stored.empty() || std::ranges::count(stored, normal) != 0 ? normal : stored.front();
}

std::vector<std::string> all_subjects_named(Database& database, std::string_view name) {
  const std::string normal = normal_name(name);
  std::vector<std::string> names = database.strings("SELECT name FROM main.face_subjects");
  std::erase_if(names, [&](const std::string& stored) { return normal_name(stored) != normal; });
  if (names.empty()) names.push_back(normal);
  return names;
}

}  // namespace face::store
