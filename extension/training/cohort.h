// Judging a score by how well each of its two faces matches other people.
//
// A Gaussian model finds two faces alike if they are unusual in the same way, and a distance finds
// an average face close to everyone. Either kind of face also scores highly against the few
// training images that resemble it, which tells how much to discount.
#pragma once

#include <optional>

#include "model/pair_model.h"
#include "training/training_set.h"

namespace face::methods {

struct Baselines {
  // A face's baseline is its mean score against the closest one in so many of the cohort.
  int one_in = 10;
  // It is at least that of this share of the cohort's own faces. A face that is far from them all,
  // as under another lamp, would otherwise gain so much that it matched any stranger under that
  // lamp.
  double floor = 0.1;
  std::optional<double> floor_within_view = 0.5;  // nothing: no baselines there
};

// Those of one pair of views.
struct PairBaselines {
  int one_in = 0;
  double floor = 0;
  // For features that are grey levels: the cohort is also shown dim, bright and hazy. A slightly
  // dim photo cannot be told from a darker face, but it can be judged against others like it.
  bool at_other_exposures = false;
};

// Each expert of `model`, less the mean of the two faces' baselines, against some training images
// from the other's view. Only the offsets change. No term may have a curve.
PairModel relative_to_cohort(PairModel model, const TrainingSet& training, ViewPair pair,
                             const PairBaselines& rule);

}  // namespace face::methods
