// What the makers of the report's tables share.
#pragma once

#include "evaluation/report/tables.h"

namespace face::report {

// Doddington's rule: with this many errors, a rate is within 30% of the truth nine times in ten.
inline constexpr uint64_t enough_errors = 30;

inline Cell rounded(std::optional<double> value, int decimals) {
  return value ? Rounded{*value, decimals} : Cell();
}

inline Cell count(uint64_t number) { return static_cast<int64_t>(number); }

inline Column label(const char* key, const char* heading) { return {key, heading, true}; }
inline Column error_rate(const std::string& key, const std::string& heading) {
  return {key, heading, false, Better::lower};
}
inline Column success_rate(const std::string& key, const std::string& heading) {
  return {key, heading, false, Better::higher};
}

// Every table starts with the run and the split, and ends with how the run was got.
Table start_table(std::string caption, std::vector<Column> columns);
void add_row(Table& table, const Section& section, Row cells);

// The tables that papers print (paper_tables.cpp).
Table accuracy_table(const Report& report);
Table folds_table(const Report& report);
Table tar_table(const Report& report);
Table tar_matrix(const Report& report);
Table fnir_table(const Report& report);
Table fnir_matrix(const Report& report);
Table protocols_table(const Report& report);
Table protocols_matrix(const Report& report);

}  // namespace face::report
