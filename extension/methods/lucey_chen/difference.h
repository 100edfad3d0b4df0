// The likelihood ratio of a difference between gallery and probe (Eq. 15 and 16).
#pragma once

#include "methods/statistics/pair_moments.h"
#include "model/pair_model.h"

namespace face::methods {

// What both sides are reduced to before one is subtracted from the other.
struct DifferenceFeatures {
  Encoder encoder;
  PairMoments moments;

  // False for a patch of a blank backdrop, say.
  bool vary() const {
    return moments.gallery.trace() + moments.probe.trace() > negligible_variance;
  }
};

// A Gaussian for genuine pairs against one for independent images, each widened by `beta`.
Term difference_ratio(const DifferenceFeatures& features, double beta);

}  // namespace face::methods
