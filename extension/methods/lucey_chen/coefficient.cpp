// The coefficient-based method (Section 4.2): complete each image with its synthesised other view,
// and compare the two in the principal components of both views together.
#include "algebra/decompose.h"
#include "methods/lucey_chen/recipes.h"
#include "methods/lucey_chen/same_view.h"
#include "methods/statistics/eigenspace.h"
#include "methods/statistics/pair_moments.h"
#include "methods/statistics/regression.h"

namespace face::methods {
namespace {

// Eq. 8. Both views' eigenspaces together hold every training pair, so no pixels are needed.
Eigensystem joint_components(const PairMoments& moments) {
  const Index size = moments.gallery.rows() + moments.probe.rows();
  Matrix covariance(size, size);
  covariance << moments.gallery, moments.cross, moments.cross.transpose(), moments.probe;
  return eigensystem(covariance);
}

// D (D + beta I)^-1 V of Eq. 9, transposed.
Matrix shrunken_basis(const Eigensystem& components, const Settings& settings) {
  const Index rank = std::min<Index>(components.rank(), settings.integer("rank"));
  const Eigen::ArrayXd variances = components.values.head(rank);
  const double noise = noise_variance(settings.number("beta"), components.values.sum());
  return components.vectors.leftCols(rank) *
         (variances / (variances + noise)).matrix().asDiagonal();
}

PairModel fit_coefficient(const TrainingSet& training, ViewPair pair) {
  const PairMoments& moments = eigenspace_moments(training, pair);
  const ViewRegression to_probe = regress_view(training, pair.gallery, pair.probe);
  const ViewRegression to_gallery = regress_view(training, pair.probe, pair.gallery);
  const Eigensystem& components =
      training.shared([&] { return joint_components(moments); }, pair.gallery, pair.probe,
                      training.settings.integer("rank"));
  const Matrix basis = shrunken_basis(components, training.settings);

  const auto coefficients = [&](const Encoder& gallery_view, const Encoder& probe_view) {
    return Encoder::concatenate(
               {gallery_view.minus(moments.gallery_mean), probe_view.minus(moments.probe_mean)})
        .project(basis);
  };
  PairModel model = PairModel::of(negative_squared_distance(  // Eq. 10
      coefficients(view_eigenspace(training, pair.gallery).encoder, to_probe.coordinates),
      coefficients(to_gallery.coordinates, view_eigenspace(training, pair.probe).encoder)));
  model.probe_as_gallery = to_gallery.image;
  model.gallery_as_probe = to_probe.image;
  return model;
}

}  // namespace

Recipe coefficient() {
  return {.name = "coefficient",
          .settings = {noise_setting("alpha", 0.3), noise_setting("beta", 0.3)},
          .fit = fit_coefficient,
          .fit_same_view = fit_same_view};
}

}  // namespace face::methods
