// OpenBR's binary matrices: a .mtx of scores and a .mask of the same shape, a row per probe.
#pragma once

#include <filesystem>

#include "loader/scores/trial.h"

namespace face::loader {

// Samples are labelled by their row or column, from 1. Scores are negated if `distance` is set or
// the matrix says that they are distances. Other fields are those of `base`.
void read_openbr(const std::filesystem::path& matrix, const std::filesystem::path& mask,
                 bool distance, const ScoreRow& base, const TrialSink& sink);

}  // namespace face::loader
