// One text file of trials, scores or both, read row by row.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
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

class ScoreTable {
 public:
  ScoreTable(const std::filesystem::path& file, const std::function<Columns(Rows&)>& find_columns);

  const Columns& columns() const { return columns_; }
  const Rows& rows() const { return rows_; }
  const SubjectColumns& subject_columns() const { return subject_columns_; }

  // Sets the fields of `trial` that the next row has. Their text lives as long as the table.
  bool next(ScoreRow& trial);

 private:
  double read_score(size_t cell);
  bool read_genuine(size_t cell);

  Rows rows_;
  Columns columns_;
  SubjectColumns subject_columns_;
  std::vector<std::pair<std::string_view ScoreRow::*, size_t>> text_cells_;
  bool has_zero_ = false;  // among the kinds of trial
  bool has_minus_one_ = false;
};

}  // namespace face::loader
