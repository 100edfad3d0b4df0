// The one reader of delimited text: manifests, protocols, point lists and score files.
//
// It takes a file as people save it: any line ending, a byte-order mark, UTF-16, commas,
// semicolons, tabs or runs of blanks between cells, quoted cells, decimal commas, a title above the
// header, blank rows and # comments.
#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loader/text/numbers.h"
#include "support/bytes.h"
#include "support/error.h"

namespace face::loader {

enum class Delimiter : char {
  tab = '\t',
  semicolon = ';',
  comma = ',',
  bar = '|',
  equals = '=',
  blanks = ' '
};

// A cursor over a file's rows. Cells are trimmed, and stay valid as long as the Rows does.
//
//   Rows rows(file);
//   rows.require_header({"path", "subject"});
//   const size_t path = *rows.column("path");
//   while (rows.next()) use(rows[path]);
class Rows {
 public:
  using Test = std::function<bool(const Rows&)>;

  // Until a header or data is found, next() yields every row from the first, split at `delimiter`.
  explicit Rows(const std::filesystem::path& file, Delimiter delimiter = Delimiter::blanks);
  Rows(const Rows&) = delete;

  // Tries each of the first rows as the header, under each delimiter, until `is_header` accepts its
  // column() names. From then on a short row is padded with empty cells and a long one is an error.
  // If none is accepted, nothing has changed.
  bool find_header(const Test& is_header);

  // The same for a header that must be there and have these columns.
  void require_header(std::initializer_list<std::string_view> names);

  // For a file without a header: finds the first row, and the delimiter, whose cells `is_data`
  // accepts. next() then starts at that row; a row of another width
  // is an error. A title is passed over, but nothing that could be a damaged row of data.
  bool find_data(const Test& is_data);

  // Finds the first row, and the delimiter, that `accept`s; next() then starts there. It checks
  // nothing about the rows above, and rows may differ in width.
  bool find_row(const Test& accept);

  // Goes back to the first row, keeping the delimiter.
  void restart() { next_ = {}; }

  // Calls `look` with each row that is left until it returns false, and then goes back.
  void peek(const Test& look);

  // Names are in lower case, with _ between words: "Left Eye X" is left_eye_x.
  const std::vector<std::string>& columns() const { return columns_; }
  std::optional<size_t> column(std::string_view name) const;
  // That of the first of the names that is there.
  std::optional<size_t> any_column(const std::vector<std::string_view>& names) const;

  bool next();
  size_t size() const { return cells_.size(); }
  std::span<const std::string_view> cells() const { return cells_; }
  std::string_view operator[](size_t column) const { return cells_[column]; }

  // These throw, naming the file, line and column.
  std::string_view filled(size_t column) const;
  double number(size_t column);  // may be NaN or infinite, if the cell says so
  double finite(size_t column);
  std::optional<double> finite_or_missing(size_t column);

  // Whether this is the last row, and seems to have lost that cell as the file was cut short.
  bool seems_cut_at(size_t column) const;

  const std::string& name() const { return name_; }
  Delimiter delimiter() const { return delimiter_; }

  size_t line() const { return line_; }
  std::string where() const { return where(line_); }  // "scores.csv:12"

  template <typename... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) const {
    throw Error("{}: {}", where(), fmt::format(format, std::forward<Values>(values)...));
  }

 private:
  struct Position {
    size_t offset = 0;
    size_t line = 1;
  };

  bool search(const std::function<bool()>& accept);
  bool read_row();
  bool split_row();
  std::optional<std::string_view> quoted_cell();
  bool is_comment(std::string_view first_cell) const;
  void fit_to_width();
  std::string where(size_t line) const;
  std::string describe(size_t column) const;

  std::string name_;
  Bytes storage_;
  std::string_view text_;
  Delimiter delimiter_;
  Position row_start_;
  Position next_;
  size_t line_ = 0;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;  // cells that held doubled quotes
  std::vector<std::string_view> header_;
  std::vector<std::string> columns_;
  size_t width_ = 0;             // 0: rows may differ
  size_t first_short_line_ = 0;  // of a row that was padded
  DecimalMark decimal_mark_;
};

}  // namespace face::loader
