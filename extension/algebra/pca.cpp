#include "algebra/pca.h"

#include <algorithm>
#include <utility>

#include "algebra/decompose.h"
#include "support/random.h"

namespace face::methods {
namespace {

// Subspace iteration (Halko, Martinsson & Tropp 2011, Algorithm 4.4) carries spare directions,
// since the last ones converge slowly. Below the given size the exact answer costs no more.
constexpr Index spare_directions = 24;
constexpr int iterations = 2;
constexpr Index always_exact = 400;

// The same span in nearly orthonormal columns, at a fraction of the cost of an SVD.
Matrix well_conditioned(const Matrix& columns, Job* job) {
  const Matrix overlaps = gram(columns, job);
  const Cholesky cholesky(add_to_diagonal(overlaps, 1e-13 * overlaps.trace()));
  return cholesky.solve_lower(columns.transpose()).transpose();
}

// An orthonormal basis of about the `count` directions in which the samples vary most.
Matrix dominant_subspace(const Matrix& centred, Index count, uint64_t seed, Job* job) {
  Random random(seed);
  Matrix mixture(centred.cols(), count);
  for (double& weight : mixture.reshaped()) weight = random.uniform(-1, 1);
  for (int done = 0; done < iterations; ++done) {
    mixture = well_conditioned(inner_products(centred, product(centred, mixture, job), job), job);
  }
  return thin_svd(product(centred, mixture, job), count, job).left;
}

Svd leading_svd(const Matrix& centred, Index max_rank, uint64_t seed, Job* job) {
  const Index smaller_side = std::min(centred.rows(), centred.cols());
  const Index carried = std::min(max_rank, smaller_side) + spare_directions;
  if (smaller_side <= std::max(always_exact, 2 * carried)) return thin_svd(centred, max_rank, job);
  const Matrix subspace = dominant_subspace(centred, carried, seed, job);
  Svd svd = thin_svd(inner_products(subspace, centred, job), max_rank, job);
  svd.left = product(subspace, svd.left, job);
  return svd;
}

}  // namespace

Pca fit_pca(Matrix samples, Index max_rank, uint64_t seed, Job* job) {
  const auto count = static_cast<double>(std::max<Index>(samples.cols(), 1));
  Pca pca;
  pca.mean = samples.rowwise().sum() / count;
  samples.colwise() -= pca.mean;
  pca.total_variance = samples.squaredNorm() / count;

  // Equal samples differ from their mean by its rounding, which is not a component.
  const bool alike = pca.total_variance <= 1e-20 * pca.mean.squaredNorm();
  Svd svd = alike ? Svd{Matrix(samples.rows(), 0), Vector(), Matrix(samples.cols(), 0)}
                  : leading_svd(samples, max_rank, seed, job);
  pca.basis = std::move(svd.left);
  pca.variances = svd.values.cwiseAbs2() / count;
  pca.coordinates = svd.values.asDiagonal() * svd.right.transpose();
  return pca;
}

}  // namespace face::methods
