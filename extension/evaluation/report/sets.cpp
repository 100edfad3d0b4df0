#include "evaluation/report/sets.h"

#include <algorithm>
#include <cmath>

namespace face::report {

void add_trial(metrics::ScoreSetBuilder& builder, const store::ScoreRow& trial) {
  if (trial.gallery_subject.empty() || trial.probe_subject.empty()) {
    return builder.add(trial.score, trial.genuine);
  }
  builder.add(trial.score, trial.genuine, trial.gallery_subject, trial.probe_subject);
}

SetsByFold& folds_of(SetsByPose& poses, const std::string& pose) {
  const auto known = std::ranges::find(poses, pose, &SetsByPose::value_type::first);
  return known != poses.end() ? known->second : poses.emplace_back(pose, SetsByFold()).second;
}

std::vector<std::string> choose_runs(store::Database& database,
                                     const std::vector<std::string>& wanted) {
  // Steps from each run to the next in the index, where DISTINCT would read every trial.
  std::vector<std::string> stored = database.strings(R"(
    WITH RECURSIVE runs(name) AS (
      SELECT min(run) FROM main.face_scores
      UNION ALL
      SELECT (SELECT min(run) FROM main.face_scores WHERE run > name) FROM runs WHERE name NOTNULL)
    SELECT name FROM runs WHERE name NOTNULL)");
  if (stored.empty()) throw Error("the database holds no scores; use evaluate or import scores");
  for (const std::string& run : wanted) {
    if (std::ranges::count(stored, run) == 0) {
      throw Error("no run is named {}; the runs are {}", quote(run), quote(stored));
    }
  }
  return wanted.empty() ? stored : wanted;
}

std::vector<std::string> splits_of(store::Database& database, const std::string& run) {
  return database.strings("SELECT DISTINCT split FROM main.face_scores WHERE run = ?1 ORDER BY 1",
                          run);
}

SetsByPose read_sets(store::Database& database, const std::string& run, const std::string& split) {
  const auto text_or_null = [](const store::Statement& row, int column) {
    return row.is_null(column) ? std::nullopt : std::optional(row.text(column));
  };
  SetsByPose poses;
  for (auto group = database.query("SELECT own.pose, own.fold FROM (SELECT DISTINCT fold, pose "
                                   "FROM main.face_scores WHERE run = ?1"
                                   " AND split = ?2) AS own LEFT JOIN main.face_poses ON name = "
                                   "own.pose ORDER BY yaw, pitch, own.pose",
                                   run, split);
       group.step();) {
    metrics::ScoreSet& set = folds_of(poses, group.string(0))[group.string(1)];
    metrics::ScoreSetBuilder builder;
    builder.add(set);  // the empty name and NULL share a set
    for (auto trial = database.query(
             "SELECT score, genuine, gallery_subject, probe_subject FROM main.face_scores"
             " WHERE run = ?1 AND split = ?2 AND pose IS ?3 AND fold IS ?4 AND genuine NOT NULL",
             run, split, text_or_null(group, 0), text_or_null(group, 1));
         trial.step();) {
      add_trial(builder, {trial.is_null(0) ? NAN : trial.real(0), trial.integer(1) != 0,
                          trial.text(2), trial.text(3)});
    }
    set = std::move(builder).finish();
  }
  return poses;
}

}  // namespace face::report
