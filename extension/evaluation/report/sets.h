// Score sets by pose and fold.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "metrics/score_set.h"
#include "store/db/database.h"
#include "store/records/scores.h"

namespace face::report {

using SetsByFold = std::map<std::string, metrics::ScoreSet>;
using SetsByPose = std::vector<std::pair<std::string, SetsByFold>>;

// The runs `wanted`, or all if none is. Throws, listing the stored ones, for any other.
std::vector<std::string> choose_runs(store::Database& database,
                                     const std::vector<std::string>& wanted);

// In alphabetical order, so that dev comes before eval.
std::vector<std::string> splits_of(store::Database& database, const std::string& run);

// A split's scores, with the poses from left to right. They pass through no blob, so may be many.
// Only intervals need their subjects.
SetsByPose read_sets(store::Database& database, const std::string& run, const std::string& split,
                     bool with_subjects);

SetsByFold& folds_of(SetsByPose& poses, const std::string& pose);

// Its subjects count only if both are known.
void add_trial(metrics::ScoreSetBuilder& builder, const store::ScoreRow& trial);

}  // namespace face::report
