// The viewpoint-differential method (Section 5.2, after Moghaddam & Pentland): Gaussians over the
// difference of two whole images.
#include <cmath>

#include "methods/lucey_chen/difference.h"
#include "methods/lucey_chen/recipes.h"
#include "methods/lucey_chen/same_view.h"
#include "methods/statistics/eigenspace.h"

namespace face::methods {
namespace {

// Columns whose scatter is the view's covariance.
Matrix deviations(const View& view) {
  Matrix images = view.images();
  images.colwise() -= Vector(images.rowwise().mean());
  images /= std::sqrt(view.size());
  return images;
}

// The main modes of impostor differences, whose covariance is the sum of the two views' own.
DifferenceFeatures impostor_modes(const TrainingSet& training, ViewPair pair) {
  const View& gallery = training.views[pair.gallery];
  const View& probe = training.views[pair.probe];
  Matrix both(training.input().length(), gallery.size() + probe.size());
  both << deviations(gallery), deviations(probe);
  const Encoder modes =
      fit_eigenspace(training, std::move(both), training.settings.integer("rank")).encoder;
  return {modes, pair_moments(modes.apply(gallery.images()), modes.apply(probe.images()),
                              training.genuine(pair))};
}

PairModel fit_differential(const TrainingSet& training, ViewPair pair) {
  const DifferenceFeatures& features =
      training.shared([&] { return impostor_modes(training, pair); }, pair.gallery, pair.probe,
                      training.settings.integer("rank"));
  return PairModel::of(difference_ratio(features, training.settings.number("beta")));
}

}  // namespace

Recipe differential() {
  return {.name = "differential",
          .settings = {noise_setting("beta", 1), rank_setting(60)},
          .fit = fit_differential,
          .fit_same_view = fit_same_view};
}

}  // namespace face::methods
