// The report's tables, as data that the terminal, CSV, JSON, LaTeX and HTML all lay out.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "evaluation/report/analysis.h"
#include "support/cell.h"

namespace face::report {

// Which of a column's values is the best, if that means anything.
enum class Better { neither, lower, higher };

struct Column {
  std::string key;      // for programs
  std::string heading;  // for people; empty if they are told in a note instead
  bool is_label = false;
  Better better = Better::neither;
};

struct Table {
  std::string caption;
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::vector<std::string> notes;       // that nobody should read the figures without
  std::vector<std::string> provenance;  // a line for each run
};

struct TableKind {
  Table (*make)(const Report&);                   // for programs, which get every column, always
  std::string requirement;                        // what it takes to have any rows
  std::vector<bool Scope::*> needs;               // beyond the verification results
  Table (*make_matrix)(const Report&) = nullptr;  // the same, as people would lay it out

  // Adds what this table needs.
  void widen(Scope& scope) const;

  // With its notes, and without the columns that say nothing.
  Table for_people(const Report& report) const;
};

// By name.
const std::map<std::string, TableKind>& table_kinds();

// What the table by protocols can show.
inline const std::vector<std::string_view> measures = {"rank1", "accuracy", "eer", "tar"};

// Keeps those, in that order. Throws Error, listing the keys, for one that the table lacks.
void choose_columns(Table& table, const std::vector<std::string>& keys);

// Whether no other system's row with the same labels has a better value there, as people see it.
// False if there is no such row.
bool is_best(const Table& table, size_t row, size_t column);

// For each run that was tested on what it learnt from.
std::vector<std::string> overlap_notes(const Report& report);

// A cell as people read it.
std::string cell_text(const Cell& cell);

std::string pose_name(const std::optional<std::string>& pose);

// The poses of the sections' results, each once and in their order, with all_poses last.
std::vector<std::optional<std::string>> poses_of(const std::vector<const Section*>& sections);

std::optional<metrics::Interval> interval_of(const PoseResult& result);

}  // namespace face::report
