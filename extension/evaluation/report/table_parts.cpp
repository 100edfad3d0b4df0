// A table's frame, and its layouts for people and for programs.
#include "evaluation/report/table_parts.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <fmt/format.h>

namespace face::report {
namespace {

void add_once(std::vector<std::string>& lines, const Section& section, const std::string& words) {
  const std::string line = fmt::format("{}: {}.", section.run, words);
  if (!words.empty() && !std::ranges::contains(lines, line)) lines.push_back(line);
}

void keep_columns(Table& table, const std::vector<size_t>& kept) {
  const auto keep = [&]<typename Item>(std::vector<Item>& items) {
    std::vector<Item> chosen;
    chosen.reserve(kept.size());
    for (const size_t column : kept) chosen.push_back(items[column]);
    items = std::move(chosen);
  };
  keep(table.columns);
  std::ranges::for_each(table.rows, keep);
}

// The number that a cell starts with, as it is printed: "1.2 [0.8, 1.9]" is 1.2.
std::optional<double> shown_value(const Cell& cell) {
  const std::string text = cell_text(cell);
  double value = 0;
  const bool is_number =
      std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
  return is_number ? std::optional(value) : std::nullopt;
}

}  // namespace

Table start_table(std::string caption, std::vector<Column> columns) {
  columns.insert(columns.begin(), {label("run", "Run"), label("split", "Split")});
  columns.insert(columns.end(), {{"shared_subjects"}, {"shared_photos"}, {"provenance"}});
  return {std::move(caption), std::move(columns)};
}

void add_row(Table& table, const Section& section, Row cells) {
  const Provenance& provenance = section.provenance;
  const std::string words = provenance.in_words();
  cells.insert(cells.begin(), {section.run, section.split});
  cells.insert(cells.end(), {if_known(provenance.shared_subjects),
                             if_known(provenance.shared_photos), if_known(words)});
  table.rows.push_back(std::move(cells));
}

std::vector<std::string> overlap_notes(const Report& report) {
  std::vector<std::string> notes;
  for (const Section& section : report.sections)
    add_once(notes, section, section.provenance.overlap_in_words());
  return notes;
}

void TableKind::widen(Scope& scope) const {
  for (const auto need : needs) scope.*need = true;
  scope.accuracy = scope.accuracy || scope.measure == "accuracy";
  scope.demographics = scope.demographics || !scope.attributes.empty();
}

Table TableKind::for_people(const Report& report) const {
  Table table = (make_matrix != nullptr ? make_matrix : make)(report);
  std::vector<size_t> kept;
  const bool has_splits =
      std::ranges::any_of(report.sections, [](const Section& one) { return one.split != "eval"; });
  bool has_doubt = false;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    bool is_filled = false;
    for (const Row& row : table.rows) {
      const auto* number = std::get_if<Rounded>(&row[column]);
      has_doubt = has_doubt || (number != nullptr && number->is_doubtful);
      is_filled = is_filled || !std::holds_alternative<std::monostate>(row[column]);
    }
    const Column& about = table.columns[column];
    if (is_filled && !about.heading.empty() && (about.key != "split" || has_splits))
      kept.push_back(column);
  }
  keep_columns(table, kept);
  if (has_doubt) {
    table.notes.push_back(
        fmt::format("{} Too few trials: the threshold rests on fewer than {} errors.",
                    mark_of_doubt, enough_errors));
  }
  table.notes.append_range(overlap_notes(report));
  for (const Section& section : report.sections)
    add_once(table.provenance, section, section.provenance.in_words());
  return table;
}

void choose_columns(Table& table, const std::vector<std::string>& keys) {
  std::vector<std::string> known(std::from_range,
                                 table.columns | std::views::transform(&Column::key));
  std::vector<size_t> kept;
  for (const std::string& key : keys) {
    kept.push_back(std::ranges::find(known, key) - known.begin());
    if (kept.back() == known.size())
      throw Error("the table has no column {}; its columns are {}", quote(key), quote(known));
  }
  keep_columns(table, kept);
}

bool is_best(const Table& table, size_t row, size_t column) {
  const Better better = table.columns[column].better;
  const std::optional<double> own = shown_value(table.rows[row][column]);
  if (better == Better::neither || !own) return false;
  const auto is_rival = [&](const Row& other) {
    for (size_t i = 0; i < other.size(); ++i) {
      const Column& about = table.columns[i];
      const bool names_system = about.key == "run" || about.key == "method";
      if (about.is_label && !names_system && cell_text(other[i]) != cell_text(table.rows[row][i]))
        return false;
    }
    return &other != &table.rows[row];
  };
  bool has_rival = false;
  for (const Row& other : table.rows) {
    const std::optional<double> theirs =
        is_rival(other) ? shown_value(other[column]) : std::nullopt;
    if (theirs && (better == Better::lower ? *theirs < *own : *theirs > *own)) return false;
    has_rival = has_rival || theirs;
  }
  return has_rival;
}

}  // namespace face::report
