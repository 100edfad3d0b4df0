#include "support/options.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/json_numbers.h"

namespace face {

Json parse_json(std::string_view text, std::string_view what) {
  const auto limit_depth = [what](int depth, Json::parse_event_t, Json&) {
    if (depth > max_json_depth)
      throw Error("{}: JSON is nested over {} deep", what, max_json_depth);
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::parse_error& error) {
    throw Error("{}: {} is not valid JSON (at byte {})", what, quote(text), error.byte);
  } catch (const Json::out_of_range&) {
    throw Error("{}: {} holds a number that is too large", what, quote(text));
  }
}

std::string dump_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Options::Options() : Options(Json::object()) {}

Options::Options(Json object) : object_(std::make_shared<const Json>(std::move(object))) {
  if (!object_->is_object()) throw Error("options must be a JSON object, got {}", dump());
}

Options Options::parse(std::string_view text) { return Options(parse_json(text, "options")); }

void Options::allow_only(const std::vector<std::string_view>& names) const {
  for (const auto& option : object_->items()) {
    if (!std::ranges::contains(names, option.key())) {
      throw Error("unknown option {}; expected one of: {}", quote(option.key()),
                  fmt::join(names, ", "));
    }
  }
}

const Json* Options::find(std::string_view name) const {
  const auto found = object_->find(std::string(name));
  return found == object_->end() || found->is_null() ? nullptr : &*found;
}

std::optional<bool> Options::flag(std::string_view name) const {
  const Json* value = find(name);
  if (value == nullptr) return std::nullopt;
  if (value->is_boolean()) return value->get<bool>();
  if (*value != 0 && *value != 1) reject(name, "true or false");
  return *value == 1;
}

std::optional<double> Options::number(std::string_view name, double lowest, double highest) const {
  const Json* value = find(name);
  if (value == nullptr) return std::nullopt;
  if (!value->is_number() || *value < lowest || *value > highest) {
    reject(name, fmt::format("a number from {} to {}", lowest, highest));
  }
  return value->get<double>();
}

std::optional<int64_t> Options::integer(std::string_view name, int64_t lowest,
                                        int64_t highest) const {
  const Json* value = find(name);
  if (value == nullptr) return std::nullopt;
  if (!is_whole_number(*value) || *value < lowest || *value > highest) {
    reject(name, fmt::format("a whole number from {} to {}", lowest, highest));
  }
  return value->get<int64_t>();
}

std::optional<std::string> Options::text(std::string_view name) const {
  const Json* value = find(name);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) reject(name, "text");
  return value->get<std::string>();
}

std::optional<std::string> Options::choice(std::string_view name,
                                           const std::vector<std::string_view>& choices) const {
  const Json* value = find(name);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string() || !std::ranges::contains(choices, value->get<std::string>())) {
    reject(name, fmt::format("one of: {}", fmt::join(choices, ", ")));
  }
  return value->get<std::string>();
}

Options Options::with(std::string_view name, std::string_view json) const {
  Json object = *object_;
  object[std::string(name)] = parse_json(json, name);
  return Options(std::move(object));
}

std::string Options::dump() const { return dump_json(*object_); }

void Options::reject(std::string_view name, std::string_view expected) const {
  constexpr size_t longest = 200;
  const Json* value = find(name);
  throw Error("option {} is {}; expected {}", quote(name),
              value != nullptr ? value->dump(-1, ' ', true).substr(0, longest) : "missing",
              expected);
}

}  // namespace face
