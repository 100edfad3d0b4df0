// Judging a score by how well each of its two faces matches other people.
//
// A Gaussian model finds two faces alike if they are unusual in the same way, so whoever differs
// from most training subjects is falsely matched more often. Such a face also scores highly against
// the few training images that resemble it, which tells how much to discount.
#pragma once

#include "model/pair_model.h"
#include "training/training_set.h"

namespace face::methods {

// `term`, less the mean of two baselines: for each face, its average score against the closest one
// in `one_in` of some training images from the other view. Only the offsets change. It needs both.
Term relative_to_cohort(const Term& term, const View& gallery, const View& probe, int one_in);

}  // namespace face::methods
