// The report's tables, as data that the terminal, CSV, JSON, LaTeX and HTML all lay out.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "evaluation/report/analysis.h"
#include "support/cell.h"

namespace face::report {

struct Column {
  std::string key;      // for programs
  std::string heading;  // for people
  bool is_label = false;
};

struct Table {
  std::string caption;
  std::vector<Column> columns;
  std::vector<Row> rows;

  // For people. Programs get every column, always.
  void drop_empty_columns();
};

struct TableKind {
  Table (*make)(const Report&);
  std::string requirement;  // what it takes to have any rows
  bool needs_identification = false;
  bool needs_demographics = false;

  // Adds what this table needs.
  void widen(Scope& scope) const {
    scope.identification = scope.identification || needs_identification;
    scope.demographics = scope.demographics || needs_demographics || !scope.attributes.empty();
  }
};

// By name.
const std::map<std::string, TableKind>& table_kinds();

// A cell as people read it.
std::string cell_text(const Cell& cell);

std::string pose_name(const std::optional<std::string>& pose);

// The poses of the sections' results, each once and in their order, with all_poses last.
std::vector<std::optional<std::string>> poses_of(const std::vector<const Section*>& sections);

std::optional<metrics::Interval> interval_of(const Result& result);

}  // namespace face::report
