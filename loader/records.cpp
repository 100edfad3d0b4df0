#include "loader/records.h"

#include <algorithm>

#include <fmt/format.h>

#include "loader/text/numbers.h"

namespace face::loader {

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

}  // namespace face::loader
