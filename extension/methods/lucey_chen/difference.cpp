#include "methods/lucey_chen/difference.h"

#include "algebra/decompose.h"

namespace face::methods {

Term difference_ratio(const DifferenceFeatures& features, double beta) {
  const PairMoments& moments = features.moments;
  const Matrix independent = moments.gallery + moments.probe;
  const Matrix noisy = add_to_diagonal(independent, noise_variance(beta, independent.trace()));
  const Cholesky impostor(noisy);
  const Cholesky genuine(noisy - moments.cross - moments.cross.transpose());

  // -(a - b)' form (a - b) / 2, multiplied out. Both classes have the same mean difference.
  const Matrix form = genuine.inverse() - impostor.inverse();
  const Encoder a = features.encoder.minus(moments.gallery_mean);
  const Encoder b = features.encoder.minus(moments.probe_mean);
  const Encoder weighted = a.multiply(form);
  return {.gallery = {weighted, weighted.dot(a).times(-0.5)},
          .probe = {b, b.quadratic(form).times(-0.5)},
          .constant = (impostor.log_determinant() - genuine.log_determinant()) / 2};
}

}  // namespace face::methods
