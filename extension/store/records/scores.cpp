#include "store/records/scores.h"

#include <cmath>
#include <vector>

#include <fmt/format.h>

namespace face::store {
namespace {

constexpr size_t rows_per_statement = 256;

constexpr std::string_view in_group =
    " FROM main.face_scores WHERE run = ?1 AND split = ?2"
    " AND fold IS nullif(?3, '') AND pose IS nullif(?4, '')";

std::optional<std::string_view> or_null(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

Statement on_group(Database& database, std::string_view start, const ScoreRow& like) {
  return database.query(fmt::format("{}{}", start, in_group), like.run, like.split, like.fold,
                        like.pose);
}

}  // namespace

ScoreInserter::ScoreInserter(Database& database)
    : statement_(database.prepare(fmt::format(
          "INSERT INTO main.face_scores (run, split, fold, pose, gallery_subject, probe_subject,"
          " gallery_label, probe_label, score, genuine) SELECT * FROM (VALUES {}) WHERE +column1 "
          "NOTNULL",
          fmt::join(
              std::vector<std::string_view>(rows_per_statement, "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
              ", ")))) {}

void ScoreInserter::add(const ScoreRow& row) {
  if (bound_ == 0) statement_.bind();
  // SQLite stores a NaN as NULL.
  statement_.bind_more(or_null(row.run), or_null(row.split), or_null(row.fold), or_null(row.pose),
                       or_null(row.gallery_subject), or_null(row.probe_subject),
                       or_null(row.gallery_label), or_null(row.probe_label), row.score,
                       row.genuine);
  bound_ = (bound_ + 1) % rows_per_statement;
  if (bound_ == 0) statement_.run();
}

// Fills the last batch with rows that have no run, which the statement skips.
void ScoreInserter::flush() {
  while (bound_ > 0) add({});
}

void delete_group(Database& database, const ScoreRow& like) {
  on_group(database, "DELETE", like).run();
}

void for_each_in_group(Database& database, const ScoreRow& like,
                       const std::function<void(const ScoreRow&)>& visit) {
  for (Statement row = on_group(
           database,
           "SELECT score, genuine, gallery_subject, probe_subject, gallery_label, probe_label",
           like);
       row.step();) {
    visit({row.is_null(0) ? NAN : row.real(0), row.integer(1) != 0, row.text(2), row.text(3),
           row.text(4), row.text(5)});
  }
}

int64_t store_evaluation(Database& database, const Run& run) {
  if (database.exists("SELECT 1 FROM main.face_scores WHERE run = ?1 AND probe_id IS NULL",
                      run.name)) {
    throw Error("run {} holds imported scores; choose another name for this one", quote(run.name));
  }
  // The last old row stays until the new ones are in, and with it the run's row in face_runs.
  const std::string last = "(SELECT max(rowid) FROM main.face_scores WHERE run = ?1)";
  const int64_t kept = database.integers("SELECT " + last, run.name).front();
  database.run("DELETE FROM main.face_scores WHERE run = ?1 AND rowid <> ?2", run.name, kept);
  database.run(
      "INSERT INTO main.face_scores (run, fold, split, pose, gallery_id, probe_id,"
      " gallery_subject, probe_subject, score, genuine) SELECT ?1, * FROM face_evaluate(?2, ?3, "
      "?4, ?5)",
      run.name, run.protocol, run.method, run.options, run.model);
  const int64_t trials = database.integers("SELECT changes()").front();
  if (kept != 0) database.run("DELETE FROM main.face_scores WHERE rowid = ?1", kept);
  return trials;
}

void record_run(Database& database, const RunRecord& run) {
  database.run(
      "INSERT INTO main.face_runs (name, protocol, method, options, model, trained_on, "
      "shared_subjects, shared_photos, version)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (name) DO UPDATE SET"
      " (protocol, method, options, model, trained_on, shared_subjects, shared_photos, version)"
      " = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) WHERE ?2 NOT NULL",
      run.name, run.protocol, run.method, run.options, run.model, run.trained_on,
      run.shared_subjects, run.shared_photos, FACE_VERSION);
}

}  // namespace face::store
