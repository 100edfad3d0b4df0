#include "loader/notes.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "support/error.h"
#include "support/unicode.h"

namespace face::loader {

void note(Notes& notes, std::string_view what, const std::vector<std::string>& items) {
  if (items.empty()) return;
  notes.push_back(fmt::format("{} ({}): {}", what, items.size(), first_few(items)));
}

void note_spellings(Notes& notes, const std::set<std::string>& names) {
  std::map<std::string, std::vector<std::string>> spellings;
  for (const std::string& name : names) spellings[name_likeness(name)].push_back(quote(name));
  std::vector<std::string> alike;
  for (const auto& [likeness, group] : spellings) {
    if (group.size() > 1) alike.push_back(fmt::to_string(fmt::join(group, " and ")));
  }
  note(notes, "subjects that differ only in letter case or the like, and count as different people",
       alike);
}

std::string first_few(const std::vector<std::string>& items) {
  const size_t shown = std::min<size_t>(items.size(), 3);
  return fmt::format("{}{}", fmt::join(items.begin(), items.begin() + shown, ", "),
                     shown < items.size() ? ", ..." : "");
}

}  // namespace face::loader
