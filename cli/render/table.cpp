#include "cli/render/table.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/render/progress.h"
#include "support/options.h"
#include "support/unicode.h"

namespace face::cli {
namespace {

std::string render_real(double value, Format format) {
  // JSON has no infinity; 9e999 is SQLite's spelling, and parses as one.
  if (format == Format::json && std::isinf(value)) return value > 0 ? "9e999" : "-9e999";
  return fmt::format(fmt::runtime(format == Format::aligned ? "{:.6g}" : "{}"), value);
}

std::string render(const Cell& cell, Format format) {
  if (const auto* text = std::get_if<std::string>(&cell)) {
    if (format == Format::aligned) return printable(*text);
    return format == Format::csv ? csv_field(*text) : dump_json(*text);
  }
  if (const auto* rounded = std::get_if<Rounded>(&cell)) {
    return format == Format::aligned ? fmt::format("{:.{}f}{}", rounded->value, rounded->decimals,
                                                   rounded->is_doubtful ? mark_of_doubt : "")
                                     : render_real(rounded->value, format);
  }
  if (const auto* real = std::get_if<double>(&cell)) return render_real(*real, format);
  if (const auto* integer = std::get_if<int64_t>(&cell)) return std::to_string(*integer);
  return format == Format::json ? "null" : "";
}

std::vector<std::string> render(const Row& row, Format format) {
  std::vector<std::string> fields;
  for (const Cell& cell : row) fields.push_back(render(cell, format));
  return fields;
}

Cell cell_at(const store::Statement& statement, int column, Format format) {
  switch (statement.type(column)) {
    case store::Type::integer:
      return statement.integer(column);
    case store::Type::real:
      return statement.real(column);
    case store::Type::text:
      return statement.string(column);
    case store::Type::blob:
      return format == Format::aligned
                 ? fmt::format("<{} bytes>", statement.blob(column).size())
                 : fmt::format("{:02X}", fmt::join(statement.blob(column), ""));
    default:
      return {};
  }
}

}  // namespace

TablePrinter::TablePrinter(std::vector<std::string> columns, Format format)
    : columns_(std::move(columns)), format_(format) {
  if (format_ == Format::csv) {
    fmt::print("{}\n", fmt::join(render(Row(columns_.begin(), columns_.end()), format_), ","));
  }
}

void TablePrinter::add(Row row) {
  if (format_ == Format::aligned) return waiting_.push_back(std::move(row));
  std::vector<std::string> fields = render(row, format_);
  if (format_ == Format::csv) return fmt::print("{}\n", fmt::join(fields, ","));
  for (size_t i = 0; i < fields.size(); ++i) fields[i] = dump_json(columns_[i]) + ":" + fields[i];
  fmt::print("{}{{{}}}", count_++ == 0 ? "[" : ",\n", fmt::join(fields, ","));
}

void TablePrinter::finish() {
  clear_progress();
  if (format_ == Format::json) fmt::print("{}]\n", count_ == 0 ? "[" : "");
  if (format_ == Format::aligned) print_aligned();
}

void TablePrinter::print_aligned() const {
  std::vector<std::vector<std::string>> lines = {
      render(Row(columns_.begin(), columns_.end()), format_), {}};
  for (const Row& row : waiting_) lines.push_back(render(row, format_));

  std::vector<std::string> printed(lines.size());
  for (size_t column = 0; column < columns_.size(); ++column) {
    lines[1].emplace_back();
    size_t width = 0;
    for (const auto& line : lines) width = std::max(width, display_width(line[column]));
    lines[1].back().assign(width, '-');
    const bool is_text = std::ranges::any_of(
        waiting_, [&](const Row& row) { return std::holds_alternative<std::string>(row[column]); });
    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string& field = lines[line][column];
      const std::string padding(width - display_width(field), ' ');
      printed[line] += (is_text ? field + padding : padding + field) + "  ";
    }
  }
  for (const std::string& line : printed) {
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void print_rows(store::Statement& statement, Format format, const std::vector<Rounding>& rounded,
                const std::function<void()>& at_each_row) {
  // Stepping first, so that a failing statement prints no header.
  bool has_row = statement.step();
  if (statement.columns() == 0) return;
  std::vector<std::string> columns(statement.columns());
  for (int i = 0; i < statement.columns(); ++i) columns[i] = statement.column_name(i);

  TablePrinter printer(columns, format);
  for (; has_row; has_row = statement.step()) {
    Row row;
    for (int i = 0; i < statement.columns(); ++i) {
      const auto rounding = std::ranges::find(rounded, columns[i], &Rounding::column);
      const bool rounds = rounding != rounded.end() && statement.type(i) == store::Type::real;
      row.push_back(rounds ? Rounded{statement.real(i), rounding->decimals}
                           : cell_at(statement, i, format));
    }
    printer.add(std::move(row));
    if (at_each_row) at_each_row();
  }
  printer.finish();
}

void print_counts(const std::vector<std::pair<std::string, size_t>>& counts, Format format) {
  std::vector<std::string> columns;
  Row row;
  for (const auto& [name, count] : counts) {
    columns.push_back(name);
    row.emplace_back(static_cast<int64_t>(count));
  }
  TablePrinter table(columns, format);
  table.add(row);
  table.finish();
}

void print_notes(std::FILE* stream, const std::vector<std::string>& notes,
                 std::string_view prefix) {
  for (const std::string& note : notes) fmt::print(stream, "{}{}\n", prefix, printable(note));
}

std::string counted(size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

std::string csv_field(std::string_view text) {
  std::string field(text);
  if (text.find_first_of("=+-@\t\r") == 0) {
    double number = 0;  // a pose named "-45" is harmless
    const char* end = text.data() + text.size();
    const bool is_number =
        text.find_first_of("+-") == 0 && std::from_chars(text.data() + 1, end, number).ptr == end;
    if (!is_number) field.insert(0, "'");
  }
  if (field.find_first_of(",;\"\t\r\n") == std::string::npos) return field;
  std::ostringstream quoted;
  quoted << std::quoted(field, '"', '"');
  return quoted.str();
}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return safe;
}

}  // namespace face::cli
