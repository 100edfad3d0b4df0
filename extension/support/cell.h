// The values in a table that is computed once, and then given to SQL or printed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace face {

// A number that people see rounded and programs see whole.
struct Rounded {
  double value;
  int decimals;
  bool is_doubtful = false;  // it rests on too few trials, and people see it with a mark
};

inline constexpr const char* mark_of_doubt = "*";

// The first alternative is NULL.
using Cell = std::variant<std::monostate, int64_t, double, Rounded, std::string>;
using Row = std::vector<Cell>;

// NULL for empty text, and for an absent number.
inline Cell if_known(std::string_view text) { return text.empty() ? Cell() : std::string(text); }

template <typename Number>
Cell if_known(const std::optional<Number>& number) {
  using Stored = std::conditional_t<std::is_integral_v<Number>, int64_t, double>;
  return number ? Cell(Stored{*number}) : Cell();
}

inline Cell percent(std::optional<double> rate) { return rate ? Rounded{100 * *rate, 2} : Cell(); }

}  // namespace face
