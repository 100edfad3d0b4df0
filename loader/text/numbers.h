// Numbers as people write them in a cell.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace face::loader {

// The whole of `cell` as a number: with a decimal point or comma, an exponent, a sign, nan or inf.
bool parse_number(std::string_view cell, double& value);

// Inline, since returning an optional from a call costs about as much as the parsing.
inline std::optional<double> parse_number(std::string_view cell) {
  double value = 0;
  return parse_number(cell, value) ? std::optional(value) : std::nullopt;
}

// Like 007, which names something and does not count it.
bool is_zero_padded(std::string_view cell);

// Empty, or a usual word for no value: NA, N/A, NaN, NULL, None, a dash.
bool is_missing(std::string_view cell);

// Watches a file's numbers for a comma or point that may group thousands instead.
class DecimalMark {
 public:
  void see(std::string_view number, size_t line);

  struct Sighting {
    std::string_view number;
    size_t line = 0;
  };

  std::optional<Sighting> point;
  std::optional<Sighting> comma;
  bool comma_is_decimal = false;  // some number, such as 0,5 or 12,75, can be read in no other way
};

}  // namespace face::loader
