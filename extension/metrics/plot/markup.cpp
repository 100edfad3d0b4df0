#include "metrics/plot/markup.h"

#include "support/unicode.h"

namespace face::metrics {

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
      escaped += "&#" + std::to_string(letter) + ";";
    } else if (static_cast<unsigned char>(letter) < ' ' && letter != '\t' && letter != '\n') {
      escaped += "\uFFFD";
    } else {
      escaped += letter;
    }
    if (escaped.ends_with("\uFFFE") || escaped.ends_with("\uFFFF")) escaped.back() = '\xBD';
  }
  return escaped;
}

}  // namespace face::metrics
