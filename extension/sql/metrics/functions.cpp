#include "sql/metrics/functions.h"

#include <cmath>

#include "sql/install.h"

namespace face::sql {
namespace {

std::string json_number(std::optional<double> value) {
  if (!value) return "null";
  if (std::isinf(*value)) return *value > 0 ? "9e999" : "-9e999";
  return fmt::format("{}", *value);
}

}  // namespace

void add_metric_functions(const Registry& registry) {
  add_trial_aggregates(registry);
  add_rate_functions(registry);
  add_interval_functions(registry);
  add_curve_functions(registry);
}

ByteView score_set_argument(const Arguments& arguments, size_t index) {
  if (arguments.type(index) != Type::blob) {
    arguments.reject(index, "scores", "a score set, such as score_set(score, genuine)");
  }
  return arguments.blob(index, "scores");
}

JsonText json_numbers(std::initializer_list<NumberField> fields) {
  std::string json;
  for (const auto& [name, value] : fields) {
    json += fmt::format("{}\"{}\":{}", json.empty() ? '{' : ',', name, json_number(value));
  }
  return {json + '}'};
}

}  // namespace face::sql
