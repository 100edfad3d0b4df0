// The parts of add_metric_functions(), and what they share. None of these functions reads a table.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sql/registry.h"

namespace face::sql {

void add_trial_aggregates(const Registry& registry);
void add_rate_functions(const Registry& registry);
void add_interval_functions(const Registry& registry);
void add_curve_functions(const Registry& registry);

// The bytes of a score-set argument.
ByteView score_set_argument(const Arguments& arguments, size_t index);

// A JSON object of numbers. The JSON library would write an infinity as null; this writes it as
// SQLite does.
using NumberField = std::pair<std::string_view, std::optional<double>>;
JsonText json_numbers(std::initializer_list<NumberField> fields);

}  // namespace face::sql
