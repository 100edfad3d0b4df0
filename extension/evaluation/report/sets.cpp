#include "evaluation/report/sets.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "store/images/poses.h"

namespace face::report {

namespace {

using Name = std::optional<std::string>;

// A column's values, NULL first, among the trials that `where` selects by the columns before it in
// their index. It steps from each value to the next, where DISTINCT would read every trial.
std::vector<Name> values_of(store::Database& database, std::string_view column,
                            std::string_view where, const auto&... given) {
  const std::string trials =
      fmt::format("SELECT {0} FROM main.face_scores WHERE {1} AND {0}", column, where);
  const std::string from_text =
      fmt::format("{0} >= ? AND {1} < x'' ORDER BY {1} LIMIT 1", trials, column);
  std::vector<Name> values;
  if (database.exists(trials + " IS NULL", given...)) values.emplace_back();
  for (std::string least;; least += '\0') {
    store::Statement row = database.query(from_text, given..., least);
    if (!row.step()) return values;
    values.emplace_back(least = row.string(0));
  }
}

std::vector<Name> folds_in(store::Database& database, const std::string& run) {
  return values_of(database, "fold", "run = ?", run);
}

void put_left_to_right(store::Database& database, SetsByPose& poses) {
  std::map<std::string, std::tuple<double, double, std::string>> places;
  for (const auto& [pose, folds] : poses) {
    const vision::Angles angles =
        stored_angles(database, pose).value_or(vision::Angles{-HUGE_VAL, 0});
    places[pose] = {angles.yaw, angles.pitch, pose};
  }
  std::ranges::sort(poses, {}, [&](const auto& entry) { return places.at(entry.first); });
}

}  // namespace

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
  std::vector<std::string> stored;
  for (const Name& run : values_of(database, "run", "1")) stored.push_back(run.value_or(""));
  if (stored.empty()) throw Error("the database holds no scores; use evaluate or import scores");
  for (const std::string& run : wanted) {
    if (!std::ranges::contains(stored, run)) {
      throw Error("no run is named {}; the runs are {}", quote(run), quote(stored));
    }
  }
  return wanted.empty() ? stored : wanted;
}

std::vector<std::string> splits_of(store::Database& database, const std::string& run) {
  std::set<std::string> splits;
  for (const Name& fold : folds_in(database, run)) {
    for (const Name& split : values_of(database, "split", "run = ? AND fold IS ?", run, fold))
      splits.insert(split.value_or(""));
  }
  return {splits.begin(), splits.end()};
}

SetsByPose read_sets(store::Database& database, const std::string& run, const std::string& split,
                     bool with_subjects) {
  const std::string sql = fmt::format(
      "SELECT score, genuine{} FROM main.face_scores"
      " WHERE run = ?1 AND split = ?2 AND pose IS ?3 AND fold IS ?4 AND genuine NOT NULL",
      with_subjects ? ", gallery_subject, probe_subject" : "");
  SetsByPose poses;
  for (const Name& fold : folds_in(database, run)) {
    for (const Name& pose :
         values_of(database, "pose", "run = ? AND fold IS ? AND split = ?", run, fold, split)) {
      metrics::ScoreSet& set = folds_of(poses, pose.value_or(""))[fold.value_or("")];
      metrics::ScoreSetBuilder builder;
      builder.add(set);  // the empty name and NULL share a set
      for (auto trial = database.query(sql, run, split, pose, fold); trial.step();) {
        const double score = trial.is_null(0) ? NAN : trial.real(0);
        const bool genuine = trial.integer(1) != 0;
        with_subjects ? add_trial(builder, {score, genuine, trial.text(2), trial.text(3)})
                      : builder.add(score, genuine);
      }
      set = std::move(builder).finish();
    }
  }
  put_left_to_right(database, poses);
  return poses;
}

}  // namespace face::report
