#include "training/settings.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/json_numbers.h"

namespace face::methods {
namespace {

// The papers' names, in the order of Rule.
std::vector<std::string_view> rule_names() { return {"product", "sum", "min", "max"}; }

template <typename T>
std::vector<std::string> as_json(const std::vector<T>& values) {
  std::vector<std::string> texts(values.size());
  std::ranges::transform(values, texts.begin(), [](const T& value) { return Json(value).dump(); });
  return texts;
}

Json as_array(const Json& value) { return value.is_array() ? value : Json::array({value}); }

}  // namespace

Setting number_setting(std::string_view name, double fixed, double lowest, double highest,
                       const std::vector<double>& candidates) {
  return {name, Json(fixed).dump(), as_json(candidates),
          [=](const Options& options) { options.number(name, lowest, highest); }};
}

Setting integer_setting(std::string_view name, int fixed, int lowest, int highest,
                        const std::vector<int>& candidates) {
  return {name, Json(fixed).dump(), as_json(candidates),
          [=](const Options& options) { options.integer(name, lowest, highest); }};
}

Setting flag_setting(std::string_view name, bool fixed, Tuned tuned) {
  Setting setting{
      name, Json(fixed).dump(), {}, [=](const Options& options) { options.flag(name); }};
  if (tuned == Tuned::yes) setting.candidates = {"false", "true"};
  return setting;
}

Setting addition_setting(std::string_view name) {
  Setting setting = flag_setting(name, false);
  setting.implied = [](const Options& options) { return options.flag("calibrate").value_or(true); };
  return setting;
}

Setting choice_setting(std::string_view name, const std::vector<std::string_view>& choices,
                       Tuned tuned) {
  Setting setting{name, Json(choices.at(0)).dump(), {}, [=](const Options& options) {
                    options.choice(name, choices);
                  }};
  if (tuned == Tuned::yes) setting.candidates = as_json(choices);
  return setting;
}

Setting integers_setting(std::string_view name, const std::vector<int>& fixed, int lowest,
                         int highest) {
  const auto check = [=](const Options& options) {
    if (!options.has(name)) return;
    const Json values = as_array(*options.find(name));
    std::set<int> valid;
    for (const Json& value : values) {
      if (is_whole_number(value) && value >= lowest && value <= highest) {
        valid.insert(value.get<int>());
      }
    }
    if (values.empty() || valid.size() != values.size()) {
      options.reject(
          name, fmt::format("an array of distinct whole numbers from {} to {}", lowest, highest));
    }
  };
  return {name, Json(fixed).dump(), {}, check};
}

Setting rank_setting(int fixed, const std::vector<int>& candidates) {
  constexpr int highest = 4096;
  return integer_setting("rank", fixed, 1, highest, candidates);
}

Setting points_setting(int fixed, const std::vector<int>& candidates) {
  const auto check = [](const Options& options) {
    const Json* points = options.find("points");
    if (points != nullptr && *points != 2 && *points != 3 && *points != 5) {
      options.reject("points", "2, 3 or 5");
    }
  };
  return {"points", Json(fixed).dump(), as_json(candidates), check};
}

Setting free_setting(std::string_view name, std::function<void(const Options&)> check) {
  return {name, "null", {}, std::move(check)};
}

Setting report_setting() {
  return {.name = "learnt", .fixed = "null", .check = [](const Options&) {}, .recorded = false};
}

Setting rule_setting() { return choice_setting("rule", rule_names()); }

double Settings::number(std::string_view name) const { return value(name).get<double>(); }

int Settings::integer(std::string_view name) const { return value(name).get<int>(); }

bool Settings::flag(std::string_view name) const { return value(name) == true || value(name) == 1; }

std::string Settings::choice(std::string_view name) const { return value(name).get<std::string>(); }

std::vector<int> Settings::integers(std::string_view name) const {
  return as_array(value(name)).get<std::vector<int>>();
}

Rule Settings::rule() const {
  const auto names = rule_names();
  return static_cast<Rule>(std::ranges::find(names, choice("rule")) - names.begin());
}

const Json& Settings::value(std::string_view name) const {
  const Json* found = values_.find(name);
  if (found == nullptr) throw std::logic_error(fmt::format("undeclared setting {}", name));
  return *found;
}

}  // namespace face::methods
