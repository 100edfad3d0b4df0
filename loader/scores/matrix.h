// Scores as a table with a row per probe and a column per gallery sample.
#pragma once

#include "loader/records.h"
#include "loader/scores/trial.h"
#include "loader/text/rows.h"

namespace face::loader {

// False, with nothing read, if `rows` is no such table. Other fields of a trial are those of
// `base`.
//
// The first row and column hold labels, which show the subjects: ada, ada/1.jpg or ada_01. A square
// of bare numbers has its genuine trials on the diagonal.
bool read_score_matrix(Rows& rows, const ScoreRow& base, const TrialSink& sink, Dataset& dataset);

}  // namespace face::loader
