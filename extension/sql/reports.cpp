// face_report_summary and the report's other tables.
#include <nlohmann/json.hpp>

#include "evaluation/report/tables.h"
#include "sql/install.h"
#include "sql/registry.h"

namespace face::sql {
namespace {

// One name, or an array of them.
std::vector<std::string> names_in(const Options& options, std::string_view option) {
  const Json* value = options.find(option);
  if (value == nullptr) return {};
  const Json names = value->is_array() ? *value : Json::array({*value});
  if (!std::all_of(names.begin(), names.end(), std::mem_fn(&Json::is_string))) {
    options.reject(option, "a name, or an array of names");
  }
  return names.get<std::vector<std::string>>();
}

// Likewise, of fractions.
std::vector<double> rates_in(const Options& options, std::string_view option) {
  const Json* value = options.find(option);
  if (value == nullptr) return {};
  const Json rates = value->is_array() ? *value : Json::array({*value});
  const auto is_rate = [](const Json& rate) { return rate.is_number() && rate > 0 && rate <= 1; };
  if (!std::all_of(rates.begin(), rates.end(), is_rate))
    options.reject(option, "a fraction above 0 and up to 1, or an array of them");
  return rates.get<std::vector<double>>();
}

std::unique_ptr<TableRows> report_rows(store::Session& session, const report::TableKind& kind,
                                       const Options& options) {
  options.allow_only({"by", "dev_fmr", "far", "fmr", "fpir", "runs"});
  report::Scope scope{.runs = names_in(options, "runs"),
                      .attributes = names_in(options, "by"),
                      .dev_fmr = options.number("dev_fmr", 0, 1),
                      .fars = rates_in(options, "far"),
                      .fpirs = rates_in(options, "fpir"),
                      .intervals = false};
  scope.fmr = options.number("fmr", 0, 1).value_or(scope.fmr);
  kind.widen(scope);
  return listed_rows(kind.make(report::analyse(session, scope)).rows);
}

}  // namespace

void add_report_functions(const Registry& registry) {
  for (const auto& [name, kind] : report::table_kinds()) {
    if (name == "poses") continue;  // its columns vary: it is the summary, laid out as a matrix
    std::vector<std::string> columns;
    for (const report::Column& column : kind.make({}).columns)
      columns.push_back(store::quoted_name(column.key));
    registry.add_table({"face_report_" + name,
                        columns,
                        {"options"},
                        0,
                        Effects::reads,
                        [&session = registry.session(), &kind = kind](const Arguments& arguments,
                                                                      const Arguments&) {
                          return report_rows(session, kind, arguments.options(0));
                        }});
  }
}

}  // namespace face::sql
