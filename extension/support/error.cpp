#include "support/error.h"

#include <nlohmann/json.hpp>

#include "support/options.h"

namespace face {

std::string quote(std::string_view text) {
  constexpr size_t longest = 200;
  // JSON escapes control characters and replaces broken UTF-8, which a host may refuse to decode.
  const std::string escaped = dump_json(text.substr(0, longest));
  return fmt::format("'{}{}'", escaped.substr(1, escaped.size() - 2),
                     text.size() > longest ? "..." : "");
}

std::string quote(const std::vector<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) list += (list.empty() ? "" : ", ") + quote(text);
  return list.empty() ? "none" : list;
}

}  // namespace face
