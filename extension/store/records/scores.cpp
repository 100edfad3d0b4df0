#include "store/records/scores.h"

#include <cmath>
#include <vector>

#include <fmt/format.h>

namespace face::store {
namespace {

constexpr std::string_view in_group =
    " FROM main.face_scores WHERE run = ?1 AND split = ?2"
    " AND fold IS nullif(?3, '') AND pose IS nullif(?4, '')";

Statement on_group(Database& database, std::string_view start, const ScoreRow& like) {
  return database.query(fmt::format("{}{}", start, in_group), like.run, like.split, like.fold,
                        like.pose);
}

}  // namespace

ScoreInserter::ScoreInserter(Database& database)
    : rows_(database, "face_scores",
            {"run", "split", "fold", "pose", "gallery_subject", "probe_subject", "gallery_label",
             "probe_label", "score", "genuine", "gallery_id", "probe_id"}) {}

// SQLite stores a NaN as NULL.
void ScoreInserter::add(const ScoreRow& row) {
  rows_.add(row.run, or_null(row.split), or_null(row.fold), or_null(row.pose),
            or_null(row.gallery_subject), or_null(row.probe_subject), or_null(row.gallery_label),
            or_null(row.probe_label), row.score, row.genuine, row.gallery_id, row.probe_id);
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

void replace_trials(Database& database, const std::string& run,
                    const std::function<void(ScoreInserter&)>& insert) {
  // An evaluation's trials have labels only if they are of templates.
  const bool may_have_labels = database.exists(
      "SELECT 1 FROM main.face_runs JOIN main.face_protocol_templates USING (protocol)"
      " WHERE name = ?1",
      run);
  if (!may_have_labels && database.exists("SELECT 1 FROM main.face_scores WHERE run = ?1"
                                          " AND (probe_id IS NULL OR probe_label NOT NULL)",
                                          run)) {
    throw Error("run {} holds imported scores; choose another name for this one", quote(run));
  }
  // The last old row stays until the new ones are in, and with it the run's row in face_runs.
  const int64_t kept =
      database.integers("SELECT max(rowid) FROM main.face_scores WHERE run = ?1", run).front();
  database.run("DELETE FROM main.face_scores WHERE run = ?1 AND rowid <> ?2", run, kept);
  ScoreInserter inserter(database);
  insert(inserter);
  inserter.flush();
  if (kept != 0) database.run("DELETE FROM main.face_scores WHERE rowid = ?1", kept);
}

void record_run(Database& database, const RunRecord& run) {
  database.run(
      "INSERT INTO main.face_runs"
      " (name, protocol, method, options, model, trained_on, shared_subjects, shared_photos, "
      "version)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (name) DO UPDATE SET"
      " (protocol, method, options, model, trained_on, shared_subjects, shared_photos, version)"
      " = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) WHERE ?2 NOT NULL",
      run.name, run.protocol, run.method, run.options, run.model, run.trained_on,
      run.shared_subjects, run.shared_photos, FACE_VERSION);
}

}  // namespace face::store
