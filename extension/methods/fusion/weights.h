// Learning the weights of a sum of confidences, which Kim & Kittler leave as future work.
#pragma once

#include <span>

#include "algebra/matrix.h"
#include "model/combiner.h"
#include "training/calibration.h"
#include "training/folds.h"

namespace face::methods {

// Trials among subjects that no member was trained on.
struct Evidence {
  std::vector<Trial> trials;  // their own scores are unset
  Matrix scores;              // a row for each member, a column for each trial
  Matrix self_scores;         // within one view: a column for each of a few photos against itself
};

// Scales each member's scores to confidences. `choice` is a position in Combiner::choices. Empty
// `weights` are learnt, if that choice has any. Needs at least one trial.
Combiner fit_combiner(uint8_t choice, std::span<const double> weights, const Evidence& evidence);

// The trials with their combined scores.
std::vector<Trial> combined_trials(const Combiner& combiner, const Evidence& evidence);

// Likewise for the trials that folds[fold] is the first to hold out, by weights that are learnt
// again without that fold's subjects.
std::vector<Trial> held_out_trials(const Combiner& combiner, const Evidence& evidence,
                                   std::span<const Fold> folds, size_t fold);

// Fisher's discriminant of genuine and impostor trials, kept to weights that are not negative and
// add up to 1. `confidences` has a row for each member and a column for each trial. Unlike
// logistic regression it still ranks members that make no error on so few subjects. The weights are
// equal if the trials cannot tell.
Vector learn_weights(const MatrixView& confidences, std::span<const Trial> trials);

}  // namespace face::methods
