#include "cli/runs.h"

namespace face::cli {
namespace {

// Rank-1 needs every probe to meet the whole gallery, which listed pairs do not promise. A probe
// without a score has no rank, and counts as a miss.
constexpr std::string_view summary_sql = R"(
  WITH sets AS MATERIALIZED (
    SELECT fold, split, pose, score_set(score, genuine) AS scores, count(*) AS trials
    FROM main.face_scores WHERE run = ?1 GROUP BY fold, split, pose),
  probes AS MATERIALIZED (
    SELECT fold, split, pose, genuine_rank(score, genuine) IS 1 AS hit FROM main.face_scores
    WHERE run = ?1 AND NOT EXISTS (SELECT 1 FROM main.face_protocol_pairs WHERE protocol = ?2)
    GROUP BY fold, split, pose, probe_id HAVING max(genuine)),
  folds AS (
    SELECT fold, split, 0 AS pooled, pose, scores, trials FROM sets
    UNION ALL
    SELECT fold, split, 1, 'all', score_set_merge(scores), sum(trials) FROM sets
    GROUP BY fold, split)
  SELECT split, pose, 100 * avg(eer(scores)),
         100 * avg((SELECT avg(hit) FROM probes
                    WHERE (probes.fold, probes.split) = (folds.fold, folds.split)
                    AND (pooled OR probes.pose IS folds.pose))),
         sum(trials), CAST(round(sum(fta(scores) * trials)) AS INTEGER)
  FROM folds LEFT JOIN main.face_poses ON name = pose
  GROUP BY split, pooled, pose ORDER BY split, pooled, yaw, pitch, pose)";

Cell percentage(const store::Statement& row, int column) {
  return row.is_null(column) ? Cell() : Rounded{row.real(column), 2};
}

}  // namespace

void store_run(store::Database& database, const Run& run) {
  // Each row goes into several indexes, whose pages the default 2 MB cannot hold.
  database.run("PRAGMA cache_size = -131072");
  store::Transaction transaction(database);
  if (database.exists("SELECT 1 FROM main.face_scores WHERE run = ?1 AND probe_id IS NULL",
                      run.name)) {
    throw Error("run {} holds imported scores; choose another name with --run", quote(run.name));
  }
  database.run("DELETE FROM main.face_scores WHERE run = ?1", run.name);
  database.run(
      "INSERT INTO main.face_scores (run, fold, split, pose, gallery_id, probe_id,"
      " gallery_subject, probe_subject, score, genuine)"
      " SELECT ?1, * FROM face_evaluate(?2, ?3, ?4, ?5)",
      run.name, run.protocol, run.method, run.options, run.model);
  transaction.commit();
}

void print_runs(store::Database& database, const std::vector<Run>& runs, Format format) {
  TablePrinter table({"run", "split", "pose", "eer_percent", "rank1_percent", "trials", "unscored"},
                     format);
  for (const Run& run : runs) {
    for (store::Statement row = database.query(summary_sql, run.name, run.protocol); row.step();) {
      table.add({run.name, row.string(0), row.is_null(1) ? Cell() : row.string(1),
                 percentage(row, 2), percentage(row, 3), row.integer(4), row.integer(5)});
    }
  }
  table.finish();
}

}  // namespace face::cli
