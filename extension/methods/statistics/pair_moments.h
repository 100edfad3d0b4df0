// The means and covariances of genuine pairs, from which the Gaussian methods are built.
#pragma once

#include "training/training_set.h"

namespace face::methods {

// Features that vary less than this differ only by rounding: one grey level is 0.004.
inline constexpr double negligible_variance = 1e-12;

// Each pair counts once, so an image counts as often as it is paired, and an unpaired one not at
// all.
struct PairMoments {
  Vector gallery_mean;
  Vector probe_mean;
  Matrix gallery;  // covariance
  Matrix probe;
  Matrix cross;  // gallery dimensions x probe dimensions
};

// `gallery` and `probe` hold any features of two views' images.
PairMoments pair_moments(const MatrixView& gallery, const MatrixView& probe,
                         const GenuinePairs& pairs);

// Of the coordinates in each view's own eigenspace.
const PairMoments& eigenspace_moments(const TrainingSet& training, ViewPair pair);

// A regulariser, `alpha` or `beta`, as a percentage of the total variance: the same value then
// suits any size of crop and any range of grey. Tuning steps by factors of about three.
Setting noise_setting(std::string_view name, double fixed);

// The variance that such a setting adds to each dimension. Zero still adds a trace, so that
// "no regularisation" is its limit and not a singular matrix.
double noise_variance(double percent, double total_variance);

}  // namespace face::methods
