// Kaldi's and VoxCeleb's way: one file lists the trials, and another holds their scores.
#pragma once

#include "loader/scores/table.h"

namespace face::loader {

// Gives each trial the score with the same two labels or, from a bare list, on the same line.
// Fields that neither file has are those of `base`. Scores of no listed trial get a note.
void join_scores(ScoreTable& trials, ScoreTable& scores, const ScoreRow& base,
                 const TrialSink& sink, Dataset& dataset);

}  // namespace face::loader
