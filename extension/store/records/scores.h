// Storing runs: their trials, and how they were got.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "store/db/row_inserter.h"

namespace face::store {

// A row of face_scores.
// Empty text is unknown. All of it is valid only while the trial is being handed over.
struct ScoreRow {
  double score = 0;  // NaN: a failure to acquire
  bool genuine = false;
  std::string_view gallery_subject;
  std::string_view probe_subject;
  std::string_view gallery_label;  // the file's names for the two samples
  std::string_view probe_label;
  std::string_view run;
  std::string_view split;
  std::string_view fold;
  std::string_view pose;
  std::optional<int64_t> gallery_id;
  std::optional<int64_t> probe_id;
};

class ScoreInserter {
 public:
  explicit ScoreInserter(Database& database);

  void add(const ScoreRow& row);
  void flush() { rows_.flush(); }

 private:
  RowInserter rows_;
};

// A group is the rows with the run, split, fold and pose of `like`.
void delete_group(Database& database, const ScoreRow& like);
void for_each_in_group(Database& database, const ScoreRow& like,
                       const std::function<void(const ScoreRow&)>& visit);

// What face_evaluate is asked, and the run that its rows go into.
struct Run {
  std::string name;
  std::string protocol;
  std::string method;
  std::string options = "{}";
  std::optional<std::string> model;  // a stored one to use instead of training
};

// Replaces a run's trials with those that `insert` adds. Throws Error rather than replace imported
// ones.
void replace_trials(Database& database, const std::string& run,
                    const std::function<void(ScoreInserter&)>& insert);

// A row of face_runs. What is not known is absent.
struct RunRecord {
  std::string name;
  std::optional<std::string> protocol;
  std::optional<std::string> method;
  std::optional<std::string> options;
  std::optional<std::string> model;
  std::optional<std::string> trained_on;
  std::optional<size_t> shared_subjects;
  std::optional<size_t> shared_photos;
};

// One without a protocol never replaces another.
void record_run(Database& database, const RunRecord& run);

}  // namespace face::store
