#include "support/unicode.h"

#include <utf8proc.h>

namespace face {
namespace {

// Calls visit(bytes, code point) for each character.
template <typename Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
    size > 0 ? visit(text.substr(0, size), code) : visit("\uFFFD", 0xFFFD);
    text.remove_prefix(size > 0 ? size : 1);
  }
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string valid;
  for_each_character(text, [&](std::string_view bytes, int /*code*/) { valid += bytes; });
  return valid;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  for_each_character(
      text, [&](std::string_view /*bytes*/, int code) { width += utf8proc_charwidth(code); });
  return width;
}

}  // namespace face
