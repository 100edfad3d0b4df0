// Names that were stored by an earlier version, or by plain SQL, may be in any form.
#include "store/images/subjects.h"

#include "support/unicode.h"

namespace face::store {

std::string subject_named(Database& database, std::string_view name) {
  std::string normal = normal_name(name);
  std::string unbroken;
  for (const char letter : normal) unbroken += letter == ' ' ? "\u00A0" : std::string(1, letter);
  for (const std::string& spelling :
       {std::string(name), normal, decomposed(normal), normal + ' ', unbroken}) {
    if (database.exists("SELECT 1 FROM main.face_subjects WHERE name = ?1", spelling))
      return spelling;
  }
  return normal;
}

std::vector<std::string> all_subjects_named(Database& database, std::string_view name) {
  const std::string normal = normal_name(name);
  std::vector<std::string> names = database.strings("SELECT name FROM main.face_subjects");
  std::erase_if(names, [&](const std::string& stored) { return normal_name(stored) != normal; });
  if (names.empty()) names.push_back(normal);
  return names;
}

}  // namespace face::store
