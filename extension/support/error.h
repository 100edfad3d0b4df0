// The exceptions that every layer throws. sql/ turns them into SQLite errors, cli/ into messages.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace face {

// A fault that the user can mend. The message names the value and what was expected; the caller
// adds the SQL function's name, or the file and line.
class Error : public std::runtime_error {
 public:
  template <typename... Values>
  explicit Error(fmt::format_string<Values...> format, Values&&... values)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}
};

// The host or the user asked to stop. Not an Error, so that no handler of bad input swallows it.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

// A user's text for a message: in single quotes, cut short, and without control characters.
std::string quote(std::string_view text);

// Each quoted, separated by commas; or "none".
std::string quote(const std::vector<std::string>& texts);

}  // namespace face
