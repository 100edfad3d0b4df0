// Matrix decompositions. Each throws Error, rather than return a number that is not finite.
#pragma once

#include <limits>

#include "algebra/matrix.h"

namespace face::methods {

// symmetric = vectors * diag(values) * vectors'
struct Eigensystem {
  Vector values;   // largest first
  Matrix vectors;  // orthonormal columns

  // How many values are positive by more than rounding.
  Index rank() const;
};

// Reads the lower triangle. Cannot be interrupted, and takes a fraction of a second at 1,000 rows.
Eigensystem eigensystem(const MatrixView& symmetric);

// a = left * diag(values) * right'
struct Svd {
  Matrix left;
  Vector values;  // largest first
  Matrix right;
};

// Through the smaller Gram matrix, whose rounding hides singular values under a hundred-thousandth
// of the largest. Those are left out, so a matrix of zeros has none.
Svd thin_svd(const MatrixView& a, Index max_rank = std::numeric_limits<Index>::max(),
             Job* job = nullptr);

// positive_definite = L L'
class Cholesky {
 public:
  // Reads the lower triangle. Throws Error unless the matrix is positive definite.
  explicit Cholesky(Matrix positive_definite);

  Matrix solve(Matrix b) const;             // inverse() * b
  Matrix solve_lower(Matrix b) const;       // inverse(L) * b, which whitens
  Matrix solve_transposed(Matrix b) const;  // inverse(L') * b
  Matrix inverse() const;
  double log_determinant() const;

 private:
  Matrix factor_;  // L, in the lower triangle
};

}  // namespace face::methods
