#include "loader/text/text.h"

#include <algorithm>
#include <cctype>
#include <memory>

#include <iconv.h>

#include "loader/text/archive.h"
#include "support/error.h"
#include "support/files.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

constexpr size_t max_text_bytes = 4'000'000'000;

// True for nearly every file, which then needs no conversion. A NUL marks a file that is not text.
bool is_plain_ascii(ByteView bytes) {
  uint8_t seen = 0;
  for (const uint8_t byte : bytes) seen |= byte;
  return seen < 0x80 && text_of(bytes).find('\0') == std::string_view::npos;
}

// The text as far as it is valid, and whether that is all of it.
std::pair<Bytes, bool> to_utf8(ByteView raw) {
  const bool wide = text_of(raw).starts_with("\xFF\xFE") || text_of(raw).starts_with("\xFE\xFF");
  const std::unique_ptr<void, int (*)(iconv_t)> converter(
      iconv_open("UTF-8", wide ? "UTF-16" : "UTF-8"), iconv_close);
  Bytes text(wide ? raw.size() / 2 * 3 : raw.size());
  auto* from = const_cast<char*>(text_of(raw).data());
  auto* to = reinterpret_cast<char*>(text.data());
  size_t unread = raw.size();
  size_t room = text.size();
  iconv(converter.get(), &from, &unread, &to, &room);
  const auto converted = text.end() - static_cast<ptrdiff_t>(room);
  const auto end = std::find(text.begin(), converted, 0);
  const bool is_whole = unread == 0 && end == converted;
  text.erase(end, text.end());
  if (text_of(text).starts_with("\xEF\xBB\xBF")) text.erase(text.begin(), text.begin() + 3);
  return {std::move(text), is_whole};
}

Bytes as_text(Bytes raw, const std::filesystem::path& file, bool may_be_packed) {
  if (is_plain_ascii(raw)) return raw;
  auto [text, is_whole] = to_utf8(raw);
  if (is_whole) return std::move(text);
  if (auto content = may_be_packed ? unpack(raw, file) : std::nullopt)
    return as_text(std::move(*content), file, false);
  throw Error("{}:{}: this is not UTF-8 text; save the file as \"CSV UTF-8\"", file.string(),
              1 + std::count(text.begin(), text.end(), '\n'));
}

}  // namespace

Bytes read_text(const std::filesystem::path& file) {
  return as_text(read_file(file, max_text_bytes), file, true);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  while (!text.empty()) {
    if (text.front() == ' ' || text.front() == '\t') {
      text.remove_prefix(1);
    } else if (text.back() == ' ' || text.back() == '\t') {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

std::string snake_case(std::string_view text) {
  std::string name;
  bool between_words = false;
  for (const unsigned char letter : lower_case(text)) {
    if (letter < 0x80 && std::isalnum(letter) == 0) {
      between_words = !name.empty();
      continue;
    }
    if (std::exchange(between_words, false)) name += '_';
    name += static_cast<char>(letter);
  }
  return name;
}

}  // namespace face::loader
