// Names that were stored by an earlier version, or by plain SQL, may be in any form.
#include "store/images/subjects.h"

#include <algorithm>
#include <array>

#include "support/unicode.h"

namespace face::store {

std::string subject_named(Database& database, std::string_view name) {
  std::string normal = normal_name(name);
  std::string unbroken;
  for (const char letter : normal) unbroken += letter == ' ' ? "\u00A0" : std::string(1, letter);
  const std::array spellings = {std::string(name), normal, decomposed(normal), normal + ' ',
                                unbroken};
  for (const std::string& spelling : spellings) {
    const bool was_tried = &*std::ranges::find(spellings, spelling) != &spelling;
    if (!was_tried && database.exists("SELECT 1 FROM main.face_subjects WHERE name = ?1", spelling))
      return spelling;
  }
  return normal;
}

std::map<std::string, std::vector<std::string>> spellings_of(Database& database,
                                                             std::span<const std::string> names) {
  std::map<std::string, std::vector<std::string>> spellings;
  for (const std::string& name : names) spellings.try_emplace(normal_name(name));
  for (Statement rows = database.query("SELECT name FROM main.face_subjects"); rows.step();) {
    const auto found = spellings.find(normal_name(rows.text(0)));
    if (found != spellings.end()) found->second.push_back(rows.string(0));
  }
  for (auto& [normal, stored] : spellings) {
    if (stored.empty()) stored.push_back(normal);
  }
  return spellings;
}

}  // namespace face::store
