// The viewpoint-joint method (Section 5.1): a Gaussian over both whole images for genuine pairs,
// against one in which the two are independent.
#include "algebra/decompose.h"
#include "methods/lucey_chen/recipes.h"
#include "methods/lucey_chen/same_view.h"
#include "methods/statistics/eigenspace.h"
#include "methods/statistics/pair_moments.h"

namespace face::methods {
namespace {

// In canonical coordinates u and v, which are white and correlate only in pairs, Eq. 3 is the sum
// over their correlations r of (2 r u v - r^2 (u^2 + v^2)) / (2 (1 - r^2)) - log(1 - r^2) / 2.
PairModel fit_joint(const TrainingSet& training, ViewPair pair) {
  const PairMoments& moments = eigenspace_moments(training, pair);
  const auto with_noise = [&](const Matrix& covariance) {
    const double noise = noise_variance(training.settings.number("beta"), covariance.trace());
    return Cholesky(add_to_diagonal(covariance, noise));
  };
  const Cholesky gallery = with_noise(moments.gallery);
  const Cholesky probe = with_noise(moments.probe);
  const Svd canonical =
      thin_svd(gallery.solve_lower(probe.solve_lower(moments.cross.transpose()).transpose()));

  const Eigen::ArrayXd r = canonical.values;
  const Eigen::ArrayXd unexplained = 1 - r.square();
  const Encoder u = view_eigenspace(training, pair.gallery)
                        .encoder.minus(moments.gallery_mean)
                        .project(gallery.solve_transposed(canonical.left));
  const Encoder v = view_eigenspace(training, pair.probe)
                        .encoder.minus(moments.probe_mean)
                        .project(probe.solve_transposed(canonical.right));
  const Vector curvature = -r.square() / (2 * unexplained);
  return PairModel::of({.gallery = {u.times(Vector(r / unexplained)), u.times(curvature).dot(u)},
                        .probe = {v, v.times(curvature).dot(v)},
                        .constant = -unexplained.log().sum() / 2});
}

}  // namespace

Recipe joint() {
  return {.name = "joint",
          .settings = {noise_setting("beta", 1), flag_setting("cohort", false)},
          .fit = fit_joint,
          .fit_same_view = fit_same_view};
}

}  // namespace face::methods
