#include "support/unicode.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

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

std::string mapped(std::string_view text, int options) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
    return std::string(text);
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &result,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

bool is_space(int code) {
  return (code >= '\t' && code <= '\r') || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

// The soft hyphen, zero-width spaces and marks of direction. Joiners are spelling, as in Persian.
bool is_invisible(int code) {
  return code == 0xAD || code == 0x200B || code == 0x200E || code == 0x200F || code == 0x2060 ||
         code == 0xFEFF || (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string valid;
  for_each_character(text, [&](std::string_view bytes, int /*code*/) { valid += bytes; });
  return valid;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string utf8_of(char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto character = static_cast<utf8proc_int32_t>(code);
  if (!utf8proc_codepoint_valid(character)) return "\uFFFD";
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(character, bytes.data())};
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  for_each_character(
      text, [&](std::string_view /*bytes*/, int code) { width += utf8proc_charwidth(code); });
  return width;
}

bool is_plain_name(std::string_view name) {
  unsigned char before = ' ';
  for (const unsigned char byte : name) {
    if (byte < ' ' || byte >= 0x80 || (byte == ' ' && before == ' ')) return false;
    before = byte;
  }
  return name.empty() || before != ' ';
}

std::string normal_name(std::string_view name) {
  if (is_plain_name(name) || valid_utf8(name) != name) return std::string(name);
  std::string spaced;
  bool between_words = false;
  for_each_character(name, [&](std::string_view bytes, int code) {
    if (is_space(code)) {
      between_words = !spaced.empty();
    } else if (!is_invisible(code)) {
      if (between_words) spaced += ' ';
      between_words = false;
      spaced += bytes;
    }
  });
  return mapped(spaced, UTF8PROC_COMPOSE);
}

std::string decomposed(std::string_view text) { return mapped(text, UTF8PROC_DECOMPOSE); }

std::string name_likeness(std::string_view name) {
  std::string like;
  for (const char letter :
       mapped(normal_name(name), UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                                     UTF8PROC_IGNORE | UTF8PROC_LUMP)) {
    if (letter == ' ' && like.ends_with('/')) continue;  // after a dataset's prefix
    like += letter == '_' ? ' ' : letter;
  }
  if (like.ends_with('.')) like.pop_back();  // as Windows does to a folder's name
  return lower_case(like);
}

}  // namespace face
