// Judging a score by how well each of its two faces matches other people.
//
// A Gaussian model finds two faces alike if they are unusual in the same way, and a distance finds
// an average face close to everyone. Either kind of face also scores highly against the few
// training images that resemble it, which tells how much to discount.
#pragma once

#include "model/pair_model.h"
#include "training/training_set.h"

namespace face::methods {

// Each expert of `model`, less the mean of two baselines: for each face, its average score against
// the closest one in `one_in` of some training images from the other view. Only the offsets change.
// No term may have a curve.
PairModel relative_to_cohort(PairModel model, const TrainingSet& training, ViewPair pair,
                             int one_in);

}  // namespace face::methods
