// Reading facts out of file names.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader/formats/tree.h"

namespace re2 {
class RE2;
}

namespace face::loader {

// A regular expression that ignores case.
class Regex {
 public:
  explicit Regex(const std::string& expression);

  // The groups, from the first, if the whole of `text` matches. One that took no part is empty.
  std::optional<std::vector<std::string>> match(const std::string& text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

// A user's description of paths, such as {subject}/{session:d}_{pose}.jpg.
//
// {field} is any text without a slash; {field:3} has three characters and {field:d} only digits. *
// is such text that is not kept, and ** may hold slashes. The extension and leading folders may be
// left out.
class NamePattern {
 public:
  using Fields = std::map<std::string, std::string>;

  NamePattern(const std::string& pattern, const std::vector<std::string>& required_fields);

  // Throws Error for a path that can be read in two ways.
  std::optional<Fields> match(const File& file) const;

  std::string description() const;  // "named like '...'"

 private:
  std::optional<Fields> match(const std::string& path) const;

  std::string pattern_;
  std::vector<std::string> fields_;
  std::vector<Regex> readings_;  // with fields as short, and as long, as they can be
};

}  // namespace face::loader
