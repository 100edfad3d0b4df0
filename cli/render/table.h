// Prints rows on standard output: aligned for people, or as CSV or JSON for programs.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "store/db/database.h"
#include "support/cell.h"

namespace face::cli {

enum class Format { aligned, csv, json };

// CSV and JSON rows are printed as they come; aligned ones wait for finish().
class TablePrinter {
 public:
  TablePrinter(std::vector<std::string> columns, Format format);
  void add(Row row);
  void finish();

 private:
  void print_aligned() const;

  std::vector<std::string> columns_;
  Format format_;
  std::vector<Row> waiting_;
  size_t count_ = 0;
};

// Runs a statement and prints its rows. Columns named in `rounded` get that many decimals.
struct Rounding {
  std::string_view column;
  int decimals;
};
void print_rows(store::Statement& statement, Format format,
                const std::vector<Rounding>& rounded = {},
                const std::function<void()>& at_each_row = {});

// One row, under those names.
void print_counts(const std::vector<std::pair<std::string, size_t>>& counts, Format format);

// Each on a line of its own, after `prefix`.
void print_notes(std::FILE* stream, const std::vector<std::string>& notes,
                 std::string_view prefix = "");

// Notes are part of what people read, and stay out of what programs do.
inline std::FILE* stream_for_notes(Format format) {
  return format == Format::aligned ? stdout : stderr;
}

// "1 face" or "2 faces".
std::string counted(size_t count, std::string_view one, std::string_view several);

// Quoted where CSV needs it, and behind an apostrophe where a spreadsheet would see a formula.
std::string csv_field(std::string_view text);

// With control characters replaced, so that a name cannot drive the terminal.
std::string printable(std::string_view text);

}  // namespace face::cli
