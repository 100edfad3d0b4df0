// A patch reduced to its strongest cosine coefficients (Section 6.1).
#pragma once

#include "methods/lucey_chen/difference.h"
#include "methods/statistics/patches.h"

namespace face::methods {

// Of the patch's orthonormal 2D DCT-II, the `rank` coefficients that vary most in the two views: a
// column of pixels for each.
Matrix strongest_cosines(const TrainingSet& training, ViewPair pair, const Patch& patch, int rank);

// With as many as the setting `rank`.
const DifferenceFeatures& dct_features(const TrainingSet& training, ViewPair pair,
                                       const Patch& patch);

}  // namespace face::methods
