// One text file of trials, scores or both, read row by row.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "loader/records.h"
#include "loader/scores/columns.h"
#include "loader/scores/trial.h"

namespace face::loader {

// Gathers what columns such as probe_gender and bio_ref_gender say about each subject.
class SubjectColumns {
 public:
  SubjectColumns(const Rows& rows, const Columns& columns);

  void see(const Rows& rows);

  // Leaves out, with a note, an attribute that varies within a subject.
  void add_to(Dataset& dataset) const;

 private:
  struct Column {
    std::string attribute;
    size_t cell;
    size_t subject_cell;
  };
  using ValueBySubject = std::map<std::string_view, std::string_view>;

  std::vector<Column> columns_;
  std::map<std::string, ValueBySubject> values_;
  std::set<std::string> varying_;
};

// NaN for a cell that stands for no score.
double score_in(Rows& rows, size_t cell);

class ScoreTable {
 public:
  // `rows` is before its first trial, and must outlive the table.
  ScoreTable(Rows& rows, const Columns& columns);

  const Columns& columns() const { return columns_; }
  const Rows& rows() const { return rows_; }

  // Sets the fields of `trial` that the next row has. Their text lives as long as the table.
  bool next(ScoreRow& trial);

  // After the last row: adds the subjects' attributes, and notes on what may have been misread.
  void describe(Dataset& dataset) const;

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  struct Forms {  // of a subject's name
    std::string normal;
    std::string likeness;
  };

  void pass_numeric_header();
  const Forms& forms_of(std::string_view subject);
  std::string_view normal(std::string_view subject);
  void compare_subjects(const ScoreRow& trial);
  bool read_genuine(size_t cell);

  Rows& rows_;
  Columns columns_;
  SubjectColumns subject_columns_;
  std::vector<std::pair<std::string_view ScoreRow::*, size_t>> text_cells_;
  bool has_zero_ = false;  // among the kinds of trial
  bool has_minus_one_ = false;
  std::unordered_map<std::string_view, Forms> forms_;
  std::set<std::string> look_alikes_;
  std::string header_note_;
  size_t trials_ = 0;
  double lowest_[2] = {infinity, infinity};  // of impostor and of genuine scores
  double highest_[2] = {-infinity, -infinity};
};

}  // namespace face::loader
