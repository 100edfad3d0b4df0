// One of the report's tables, in any format: what `report` and `evaluate` share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "cli/render/table.h"
#include "evaluation/report/tables.h"

namespace face::cli {

struct TableRequest {
  std::string name;  // one of report::table_kinds()
  report::Scope scope;
  Format format = Format::aligned;
  bool latex = false;
  std::vector<std::string> columns;  // none: all
  std::optional<std::string> caption;
  std::string label;

  const report::TableKind& kind() const { return report::table_kinds().at(name); }
};

// --table, the formats, and the options that set a table's rates and columns.
void add_table_options(CLI::App& app, TableRequest& request);

// Throws Error if the table would have no rows, or lacks a column that is asked for.
report::Table make_table(const report::Report& report, const TableRequest& request);

void print_table(const report::Table& table, const TableRequest& request);

// Under a table for people, and otherwise on standard error.
void print_table_notes(const std::vector<std::string>& notes, Format format);

}  // namespace face::cli
