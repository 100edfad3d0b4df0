#include "loader/text/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "support/unicode.h"

namespace face::loader {
namespace {

bool parse_plain(std::string_view text, double& value) {
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return result.ec == std::errc() && result.ptr == text.data() + text.size();
}

// With the plus sign, typeset minus or decimal comma that from_chars does not take.
bool parse_respelt(std::string_view cell, double& value) {
  constexpr std::string_view typeset_minus = "\u2212";
  std::string text(cell);
  if (text.starts_with(typeset_minus)) text.replace(0, typeset_minus.size(), 1, '-');
  std::replace(text.begin(), text.end(), ',', '.');
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  return parse_plain(std::string_view(text).substr(has_plus ? 1 : 0), value);
}

// 1,234 and -12,345, but neither 0,123 nor 1234,567.
bool may_group_thousands(std::string_view number) {
  const std::string_view digits =
      number.substr(std::min(number.find_first_of("0123456789"), number.find(',')));
  const size_t comma = digits.find(',');
  return comma >= 1 && comma <= 3 && digits.front() != '0' && digits.size() == comma + 4;
}

}  // namespace

bool parse_number(std::string_view cell, double& value) {
  return parse_plain(cell, value) || parse_respelt(cell, value);
}

bool is_zero_padded(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' && cell[1] >= '0' && cell[1] <= '9';
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 9> words = {"",   "-",   "\u2013", "#n/a", "n/a",
                                                     "na", "nan", "none",   "null"};
  return std::find(words.begin(), words.end(), lower_case(cell)) != words.end();
}

void DecimalMark::see(std::string_view number, size_t line) {
  for (const char letter : number) {
    if (letter == '.') {
      if (!point) point = {number, line};
      return;
    }
    if (letter == ',') {
      if (!comma) comma = {number, line};
      comma_is_decimal = comma_is_decimal || !may_group_thousands(number);
      return;
    }
  }
}

}  // namespace face::loader
