// The likelihood ratio of one image's patches given the whole of another (Lucey & Chen, Eq. 17).
//
// The impostor class makes the two independent, so each patch a adds
//
//   log N(a; mean + W (z - mean of z), genuine) - log N(a; mean, total)
//
// where z describes the whole. W is a ridge regression. It can fit the training patches perfectly,
// so `genuine` is the covariance of its errors on subjects that it was not fitted to. The sum over
// patches is linear in z apart from an offset on each side: one Term, as long as z.
#pragma once

#include <functional>
#include <vector>

#include "methods/statistics/patches.h"
#include "model/pair_model.h"
#include "training/training_set.h"

namespace face::methods {

// A few numbers that stand for a patch, or for the whole, of any image in one view.
struct Description {
  Encoder encoder;
  Matrix values;              // for the view's training images; their mean is zero
  Vector variances;           // of those values
  double total_variance = 0;  // which noise is measured against
};

// The principal components of one patch of a view's images, or of the whole of them.
Description principal_components(const TrainingSet& training, int view, const Patch& patch,
                                 Index rank);
Description principal_components(const TrainingSet& training, int view, Index rank);

// Eq. 14, then unit length (Section 6.2.2).
Description normalise_energy(const Description& plain, double beta);

// Both are percentages of a total variance, so that they carry over between data sets.
struct Noise {
  double whole = 0;  // beta: the ridge penalty
  double patch = 0;  // alpha: added to both of a patch's covariances

  static Noise of(const Settings& settings) {
    return {settings.number("beta"), settings.number("alpha")};
  }
};

// With the patches on the gallery side; `pairs` too has their images first.
Term patches_given_whole(const std::vector<Description>& patches, const Description& whole,
                         const View& whole_view, const GenuinePairs& pairs, Noise noise, Job& job);

// `direction`: which image is cut into patches. Forward it is the gallery's.
Setting direction_setting();
bool is_symmetric(const Settings& settings);

// The terms of forward() in the directions that `settings` ask for (Eq. 19).
Expert in_directions(const Settings& settings, ViewPair pair,
                     const std::function<Expert(ViewPair)>& forward);

}  // namespace face::methods
