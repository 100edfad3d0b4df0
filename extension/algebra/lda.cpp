#include "algebra/lda.h"

#include <algorithm>

#include "algebra/decompose.h"

namespace face::methods {

ClassScatter class_scatter(const MatrixView& samples, std::span<const int> classes, Job* job) {
  const int class_count = classes.empty() ? 0 : *std::ranges::max_element(classes) + 1;
  Matrix means = Matrix::Zero(samples.rows(), class_count);
  Vector sizes = Vector::Zero(class_count);
  for (Index i = 0; i < samples.cols(); ++i) {
    means.col(classes[i]) += samples.col(i);
    ++sizes[classes[i]];
  }
  means *= sizes.cwiseMax(1).cwiseInverse().asDiagonal();

  const double count = std::max(sizes.sum(), 1.0);
  Matrix deviations = samples;
  for (Index i = 0; i < samples.cols(); ++i) deviations.col(i) -= means.col(classes[i]);
  const Vector overall_mean = samples.rowwise().sum() / count;
  return {scatter(deviations, job) / count,
          (means.colwise() - overall_mean) * (sizes / count).cwiseSqrt().asDiagonal()};
}

Matrix fit_lda(const ClassScatter& scatter, double noise, Index max_rank, Job* job) {
  const Cholesky within(add_to_diagonal(scatter.within, noise));
  return within.solve_transposed(thin_svd(within.solve_lower(scatter.spread), max_rank, job).left);
}

}  // namespace face::methods
