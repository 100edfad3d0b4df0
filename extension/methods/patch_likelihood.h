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

#include <vector>

#include "methods/framework/pair_model.h"
#include "methods/framework/training.h"

namespace face::methods {

// A few numbers that stand for a patch, or for the whole, of any image in one view.
struct Description {
  Encoder encoder;
  Matrix values;              // for the view's training images; their mean is zero
  Vector variances;           // of those values
  double total_variance = 0;  // which noise is measured against
};

// The principal components of `samples`, which `source` gives for the view's training images.
Description principal_components(const Encoder& source, Matrix samples, Index rank,
                                 const Training& training);

// Both are percentages of a total variance, so that they carry over between data sets.
struct Noise {
  double whole = 0;  // beta: the ridge penalty
  double patch = 0;  // alpha: added to both of a patch's covariances
};

// With the patches on the gallery side; `pairs` too has their images first.
Term patches_given_whole(const std::vector<Description>& patches, const Description& whole,
                         const View& whole_view, const GenuinePairs& pairs, Noise noise, Job& job);

}  // namespace face::methods
