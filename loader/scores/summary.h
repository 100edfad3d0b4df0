// A report straight from score files, whose scores are stored nowhere.
#pragma once

#include "evaluation/report/analysis.h"
#include "loader/scores/read.h"

namespace face::loader {

// For a scope that needs no database.
report::Report analyse(const ScoreFiles& files, const report::Scope& scope, Job& job);

}  // namespace face::loader
