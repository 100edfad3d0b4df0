#include "methods/lucey_chen/same_view.h"

#include <algorithm>

#include "methods/lucey_chen/dct_patch.h"
#include "support/error.h"

namespace face::methods {
namespace {

constexpr int side = 16;

std::vector<Patch> patches_of(const View& view) {
  return patch_grid(view.frame.width, view.frame.height, side, side);
}

// A patch's cosine coefficients at unit length, which no lamp changes. A little of its mean level
// stays among them, so that the noise of a blank patch is not magnified.
DifferenceFeatures pattern_of(const TrainingSet& training, ViewPair pair, const Patch& patch,
                              int rank) {
  constexpr double level_weight = 0.03;
  Matrix basis = strongest_cosines(training, pair, patch, rank);
  for (auto cosine : basis.colwise()) {
    if (cosine.minCoeff() > 0) cosine *= level_weight;
  }
  const auto features = [&](int view) {
    Matrix patterns = inner_products(basis, training.views[view].images(patch));
    for (auto pattern : patterns.colwise()) pattern.normalize();
    return patterns;
  };
  return {training.input().select(patch).project(basis).unit_length(),
          pair_moments(features(pair.gallery), features(pair.probe), training.genuine(pair))};
}

PairModel fit_patterns(const TrainingSet& training, ViewPair pair, int rank) {
  constexpr double beta = 1;
  Expert terms;
  for (const Patch& patch : patches_of(training.views[pair.gallery])) {
    training.job.check();
    const DifferenceFeatures features = pattern_of(training, pair, patch, rank);
    if (features.vary()) terms.push_back(difference_ratio(features, beta));
  }
  if (terms.empty()) throw Error("the training images of a pose are all alike: no patch varies");
  return {.experts = {std::move(terms)}};
}

}  // namespace

PairModel same_view_model(const TrainingSet& training, ViewPair pair, int coefficients) {
  const int rank = std::clamp(coefficients, 3, 32);
  return training.shared([&] { return fit_patterns(training, pair, rank); }, pair.gallery,
                         pair.probe, rank);
}

PairModel fit_same_view(const TrainingSet& training, ViewPair pair) {
  const auto patches = static_cast<int>(patches_of(training.views[pair.gallery]).size());
  return same_view_model(training, pair, 2 * training.settings.integer("rank") / patches);
}

}  // namespace face::methods
