#include "methods/statistics/regression.h"

#include "algebra/decompose.h"
#include "methods/statistics/eigenspace.h"
#include "methods/statistics/pair_moments.h"

namespace face::methods {

ViewRegression regress_view(const TrainingSet& training, int from_view, int to_view) {
  const PairMoments& moments = eigenspace_moments(training, {from_view, to_view});
  const double penalty = noise_variance(training.settings.number("alpha"), moments.gallery.trace());
  ViewRegression regression;
  regression.weights =
      Cholesky(add_to_diagonal(moments.gallery, penalty)).solve(moments.cross).transpose();
  regression.intercept = moments.probe_mean - product(regression.weights, moments.gallery_mean);
  regression.coordinates = view_eigenspace(training, from_view)
                               .encoder.multiply(regression.weights)
                               .plus(regression.intercept);
  regression.image = regression.coordinates.then(view_eigenspace(training, to_view).decoder);
  return regression;
}

}  // namespace face::methods
