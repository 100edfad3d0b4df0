// Vectors as the rows of a table.
#include <algorithm>
#include <cmath>
#include <memory>
#include <ranges>
#include <set>

#include "loader/records.h"
#include "loader/text/rows.h"
#include "loader/text/text.h"
#include "loader/vectors/vector_list.h"
#include "store/images/number_types.h"
#include "store/images/vectors.h"

namespace face::loader {
namespace {

struct VectorColumns {
  std::optional<size_t> name, subject;
  std::optional<size_t> text;  // the whole vector in one cell
  size_t first = 0;            // or else a number in each of these
  size_t count = 0;
};

// The first run of headings that count from 0 or 1, such as f0, f1, f2 or 0, 1, 2.
std::pair<size_t, size_t> numbered_run(const Rows& header) {
  for (size_t first = 0; first < header.size(); ++first) {
    const std::string_view heading = header[first];
    const size_t digit = heading.find_first_of("0123456789");
    const std::string_view stem = heading.substr(0, digit);
    const auto number_at = [&](size_t column) {
      const std::string_view cell = header[column];
      const bool is_whole =
          cell.starts_with(stem) && cell.find_first_not_of("0123456789", digit) == cell.npos;
      return is_whole ? parse_number(cell.substr(digit)).value_or(-1) : -1;
    };
    if (digit == heading.npos || (number_at(first) != 0 && number_at(first) != 1)) continue;
    size_t end = first + 1;
    while (end < header.size() && number_at(end) == number_at(end - 1) + 1) ++end;
    if (end - first > 1 && 2 * (end - first) >= header.size()) return {first, end - first};
  }
  return {0, 0};
}

std::optional<VectorColumns> vector_columns_by_header(Rows& rows, VectorList& list) {
  VectorColumns columns;
  const bool found = rows.find_header([&](const Rows& row) {
    columns = {row.any_column(name_headings), row.any_column(subject_headings),
               row.any_column({"vector", "embedding"})};
    if (!columns.text) std::tie(columns.first, columns.count) = numbered_run(row);
    // A title may have the word "embedding" too.
    if (columns.text) return columns.name || columns.subject || row.size() == 1;
    // Nor is a row of small integers a header.
    const bool is_named = columns.name || columns.subject || !parse_number(row[columns.first]);
    return columns.count > 0 &&
           (is_named || columns.count + (row[0].empty() ? 1 : 0) == row.size());
  });
  if (!found) return std::nullopt;
  // pandas heads its index with nothing, and counts from 0 unless that holds names.
  if (!columns.name && rows.columns()[0].empty()) {
    rows.peek([&](const Rows& row) {
      if (row[0] != "0") columns.name = 0;
      return false;
    });
  }
  if (!columns.name) columns.name = rows.column("id");

  std::vector<std::string> unused;
  for (size_t i = 0; i < rows.columns().size(); ++i) {
    const bool is_number = i >= columns.first && i < columns.first + columns.count;
    if (!is_number && i != columns.name && i != columns.subject && i != columns.text &&
        !rows.columns()[i].empty())
      unused.push_back(rows.columns()[i]);
  }
  note(list.notes, "columns not used", unused);
  return columns;
}

VectorColumns vector_columns_by_content(Rows& rows, bool has_names_elsewhere) {
  size_t texts = 0;
  const bool found = rows.find_data([&](const Rows& row) {
    const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
    const auto cells = row.cells();
    texts = cells.rend() - std::find_if_not(cells.rbegin(), cells.rend(), is_number);
    return texts <= 2 && row.size() >= texts + 2;
  });
  if (!found) {
    throw Error(
        "{}: expected a .npy or .npz file, or a table with a column `vector`, with numbered "
        "columns in order, or with rows of a name and its numbers",
        rows.name());
  }
  // A name may be a number, but only a whole one.
  if (texts == 0 && !has_names_elsewhere && rows[0].find_first_not_of("0123456789") == rows[0].npos)
    texts = 1;
  VectorColumns columns{.first = texts, .count = rows.size() - texts};
  if (texts > 0) columns.name = 0;
  if (texts > 1) columns.subject = 1;
  return columns;
}

std::vector<float> vector_of_row(Rows& rows, const VectorColumns& columns) {
  std::vector<double> numbers(columns.count);
  for (size_t i = 0; i < numbers.size(); ++i) {
    const size_t cell = columns.first + i;
    numbers[i] = is_missing(rows[cell]) ? NAN : rows.number(cell);
  }
  try {
    if (columns.text && !is_missing(rows[*columns.text]))
      return store::vector_in_text(rows[*columns.text]);
    return numbers | std::views::transform(store::to_float32) | std::ranges::to<std::vector>();
  } catch (const Error& error) {
    rows.fail("{}", error.what());
  }
}

// What a spreadsheet puts under the columns: a row whose only label is such a word.
bool is_total(const Rows& row, const VectorColumns& columns) {
  static const std::set<std::string> words = {"total",    "totals", "grand_total",
                                              "subtotal", "sum",    "average"};
  const auto is_filled = [&](std::optional<size_t> column) {
    return column > 0U && !row[*column].empty();
  };
  return words.contains(snake_case(row[0])) && !is_filled(columns.name) &&
         !is_filled(columns.subject);
}

}  // namespace

VectorList read_vector_table(const std::filesystem::path& file, bool has_names_elsewhere) {
  Rows rows(file);
  VectorList list;
  const std::optional<VectorColumns> headed = vector_columns_by_header(rows, list);
  const VectorColumns columns =
      headed ? *headed : vector_columns_by_content(rows, has_names_elsewhere);
  const auto vectors = std::make_shared<std::vector<std::vector<float>>>();
  std::vector<std::string> totals;
  while (rows.next()) {
    if (is_total(rows, columns)) {
      totals.push_back(rows.where());
      continue;
    }
    if (columns.name) list.names.emplace_back(rows.filled(*columns.name));
    if (columns.subject) list.subjects.emplace_back(rows[*columns.subject]);
    vectors->push_back(vector_of_row(rows, columns));
  }
  note(list.notes, "rows left out, as totals of the others", totals);
  list.size = vectors->size();
  list.vector = [vectors](size_t row) { return (*vectors)[row]; };
  return list;
}

}  // namespace face::loader
