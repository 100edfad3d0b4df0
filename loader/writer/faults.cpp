#include "loader/writer/faults.h"

#include <algorithm>

#include <fmt/format.h>

#include "support/error.h"

namespace face::loader {

void Faults::add(std::string_view origin, std::string_view cause, std::string_view way_on) {
  if (!way_on.empty()) ways_on_.insert(fmt::format("\nAdd {}.", way_on));
  messages_.push_back(origin.empty() ? std::string(cause) : fmt::format("{}: {}", origin, cause));
}

bool Faults::resolve_conflict(std::string_view origin, std::string_view difference) {
  if (options_.on_conflict == OnConflict::refuse) add(origin, difference, options_.conflict_advice);
  return options_.on_conflict == OnConflict::replace;
}

void Faults::throw_if_any() const {
  if (messages_.empty()) return;
  const size_t shown = std::min<size_t>(messages_.size(), 10);
  throw Error(
      "{}{}{}", fmt::join(messages_.begin(), messages_.begin() + shown, "\n"),
      shown < messages_.size() ? fmt::format("\nand {} more", messages_.size() - shown) : "",
      fmt::join(ways_on_, ""));
}

}  // namespace face::loader
