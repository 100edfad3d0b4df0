#include "algebra/decompose.h"

#include <utility>

#include "algebra/blocks.h"
#include "support/error.h"

namespace face::methods {

Eigensystem eigensystem(const MatrixView& symmetric) {
  const Index size = symmetric.rows();
  Eigensystem system{Vector(size), Matrix(size, size)};
  if (size == 0) return system;
  if (!kernels::matrix_routines().eigensystem(input(symmetric), system.values.data(),
                                              output(system.vectors)) ||
      !system.values.allFinite()) {
    throw Error("a {0} x {0} covariance has no eigenvectors: its numbers are not finite", size);
  }
  const std::vector<Index> order = largest_first(system.values);
  return {system.values(order), system.vectors(Eigen::all, order)};
}

Index Eigensystem::rank() const {
  constexpr double rounding = 1e-10;
  if (values.size() == 0 || values[0] <= 0) return 0;
  return (values.array() > rounding * values[0]).count();
}

Svd thin_svd(const MatrixView& a, Index max_rank, Job* job) {
  const bool tall = a.rows() > a.cols();
  const Eigensystem squares = eigensystem(tall ? gram(a, job) : scatter(a, job));
  const Index rank = std::min(squares.rank(), max_rank);
  Vector values = squares.values.head(rank).cwiseSqrt();
  Matrix short_side = squares.vectors.leftCols(rank);
  const Matrix scaled = short_side * values.cwiseInverse().asDiagonal();
  if (tall) return {product(a, scaled, job), std::move(values), std::move(short_side)};
  return {std::move(short_side), std::move(values), inner_products(a, scaled, job)};
}

Cholesky::Cholesky(Matrix positive_definite) : factor_(std::move(positive_definite)) {
  if (!kernels::matrix_routines().factorise(output(factor_)) || !factor_.diagonal().allFinite()) {
    throw Error(
        "a {0} x {0} covariance is singular: train on more varied images, or regularise more",
        factor_.rows());
  }
}

Matrix Cholesky::solve(Matrix b) const { return solve_transposed(solve_lower(std::move(b))); }

Matrix Cholesky::solve_lower(Matrix b) const {
  if (b.size() > 0) kernels::matrix_routines().solve_lower(input(factor_), output(b));
  return b;
}

Matrix Cholesky::solve_transposed(Matrix b) const {
  if (b.size() > 0) kernels::matrix_routines().solve_transposed(input(factor_), output(b));
  return b;
}

Matrix Cholesky::inverse() const {
  return gram(solve_lower(Matrix::Identity(factor_.rows(), factor_.rows())));
}

double Cholesky::log_determinant() const { return 2 * factor_.diagonal().array().log().sum(); }

}  // namespace face::methods
