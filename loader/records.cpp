#include "loader/records.h"

#include <algorithm>

#include <fmt/format.h>

#include "loader/text/numbers.h"
#include "support/error.h"
#include "support/unicode.h"

namespace face::loader {

void Dataset::note(std::string_view what, const std::vector<std::string>& items) {
  if (items.empty()) return;
  notes.push_back(fmt::format("{} ({}): {}", what, items.size(), first_few(items)));
}

void Dataset::note_look_alikes(const std::set<std::string>& names) {
  std::map<std::string, std::vector<std::string>> spellings;
  for (const std::string& name : names) spellings[name_likeness(name)].push_back(quote(name));
  std::vector<std::string> alike;
  for (const auto& [likeness, group] : spellings) {
    if (group.size() > 1) alike.push_back(fmt::to_string(fmt::join(group, " and ")));
  }
  note("subjects that differ only in letter case or the like, and count as different people",
       alike);
}

std::string prefixed(std::string_view dataset, std::string_view name) {
  return dataset.empty() ? std::string(name) : fmt::format("{}/{}", dataset, name);
}

Attribute to_attribute(std::string_view text) {
  constexpr size_t most_exact_digits = 15;
  const std::optional<double> number = parse_number(text);
  const bool whole = text.find_first_of(".,") == std::string_view::npos;
  const bool plain =
      text.find_first_not_of(whole ? "-0123456789" : "-+.,eE0123456789") == std::string_view::npos;
  if (!number || !plain || is_zero_padded(text) || (whole && text.size() > most_exact_digits)) {
    return std::string(text);
  }
  return whole ? Attribute(static_cast<int64_t>(*number)) : Attribute(*number);
}

std::string first_few(const std::vector<std::string>& items) {
  const size_t shown = std::min<size_t>(items.size(), 3);
  return fmt::format("{}{}", fmt::join(items.begin(), items.begin() + shown, ", "),
                     shown < items.size() ? ", ..." : "");
}

}  // namespace face::loader
