#include "methods/statistics/eigenspace.h"

#include <utility>

#include "algebra/pca.h"
#include "support/error.h"

namespace face::methods {

Eigenspace fit_eigenspace(const TrainingSet& training, Matrix images, int max_rank) {
  Pca pca = fit_pca(std::move(images), max_rank, training.settings.integer("seed"), &training.job);
  if (pca.rank() == 0) {
    throw Error("the training images of a pose are all alike: expected photos of different faces");
  }
  const Encoder centred = training.input().minus(pca.mean);
  return {.coordinates = std::move(pca.coordinates),
          .centred = centred,
          .encoder = centred.project(pca.basis),
          .decoder = Encoder::input(pca.rank()).multiply(pca.basis).plus(pca.mean)};
}

const Eigenspace& view_eigenspace(const TrainingSet& training, int view, int max_rank) {
  return training.shared(
      [&] { return fit_eigenspace(training, training.views[view].images(), max_rank); }, view,
      max_rank);
}

const Eigenspace& view_eigenspace(const TrainingSet& training, int view) {
  return view_eigenspace(training, view, training.settings.integer("rank"));
}

}  // namespace face::methods
