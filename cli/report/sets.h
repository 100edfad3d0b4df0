// Score sets by pose and fold, from a database or straight from score files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "loader/scores/read.h"
#include "metrics/score_set.h"
#include "store/database.h"

namespace face::cli::report {

using SetsByFold = std::map<std::string, metrics::ScoreSet>;
using SetsByPose = std::vector<std::pair<std::string, SetsByFold>>;

// The runs `wanted`, or all if none is. Throws, listing the stored ones, for any other.
std::vector<std::string> choose_runs(store::Database& database,
                                     const std::vector<std::string>& wanted);

// In alphabetical order, so that dev comes before eval.
std::vector<std::string> splits_of(store::Database& database, const std::string& run);

// A split's scores, with the poses from left to right. They pass through no blob, so may be many.
SetsByPose read_sets(store::Database& database, const std::string& run, const std::string& split);

struct SetsOfFiles {
  std::map<std::string, std::map<std::string, SetsByPose>> runs;  // by run and split
  std::vector<std::string> notes;
};

SetsOfFiles read_sets(const loader::ScoreFiles& files);

}  // namespace face::cli::report
