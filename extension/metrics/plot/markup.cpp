#include "metrics/plot/markup.h"

#include <nlohmann/json.hpp>

namespace face::metrics {
namespace {

// The JSON library's writer is the one UTF-8 validator that the extension already carries.
std::string valid_utf8(std::string_view text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace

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
