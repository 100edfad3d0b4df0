// MatrixRoutines by Eigen. Compiled once per instruction set; see CMakeLists.txt here.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "kernels/matrix/routines.h"

#ifndef FACE_MATRIX_ROUTINES
#define FACE_MATRIX_ROUTINES portable_matrix_routines
#endif

namespace face::kernels {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
template <typename Viewed>
using View = Eigen::Map<Viewed, Eigen::Unaligned, Eigen::OuterStride<>>;

View<const Matrix> view(Input block) {
  return {block.data, block.rows, block.columns, block.stride};
}
View<Matrix> view(Output block) { return {block.data, block.rows, block.columns, block.stride}; }

void multiply(Input first, Input second, Transpose transpose, Output product) {
  if (transpose == Transpose::first) {
    view(product).noalias() = view(first).transpose() * view(second);
  } else if (transpose == Transpose::second) {
    view(product).noalias() = view(first) * view(second).transpose();
  } else {
    view(product).noalias() = view(first) * view(second);
  }
}

// The symmetric QR algorithm (Golub & Van Loan, Section 8.3). Eigen's own spends most of its time
// rotating the eigenvectors a pair of columns at a time; a whole sweep at once is much faster.
class TridiagonalQr {
 public:
  // No entry of `symmetric` may be much above 1, since what is negligible is judged against 1.
  explicit TridiagonalQr(const Matrix& symmetric) : rotations_(2, symmetric.rows()) {
    const Eigen::Tridiagonalization<Matrix> reduced(symmetric);
    diagonal_ = reduced.diagonal();
    beside_ = reduced.subDiagonal();
    const Matrix vectors = reduced.matrixQ();
    strips_.setZero(strip_height, (size() + strip_height - 1) / strip_height * size());
    for (Index top = 0; top < size(); top += strip_height) {
      strip(top).topRows(rows_from(top)) = vectors.middleRows(top, rows_from(top));
    }
  }

  bool converge() {
    const auto negligible = [&](Index k) { return std::abs(beside_[k]) <= DBL_EPSILON; };
    Index sweeps_left = 30 * size();
    for (Index last = size() - 1; last > 0; --last) {
      while (!negligible(last - 1)) {
        if (--sweeps_left < 0) return false;
        Index first = last - 1;
        while (first > 0 && !negligible(first - 1)) --first;
        chase_bulge(first, last);
        rotate_vectors(first, last);
      }
    }
    return true;
  }

  const Vector& values() const { return diagonal_; }

  void copy_vectors(View<Matrix> vectors) {
    for (Index top = 0; top < size(); top += strip_height) {
      vectors.middleRows(top, rows_from(top)) = strip(top).topRows(rows_from(top));
    }
  }

 private:
  // The eigenvectors are kept in strips of as many rows as four vector registers hold.
  static constexpr Index strip_height = 4 * EIGEN_IDEAL_MAX_ALIGN_BYTES / sizeof(double);
  using Strips = Eigen::Matrix<double, strip_height, Eigen::Dynamic>;
  using Column = Eigen::Matrix<double, strip_height, 1>;

  Index size() const { return diagonal_.size(); }
  Index rows_from(Index top) const { return std::min(strip_height, size() - top); }
  Strips::ColsBlockXpr strip(Index top) {
    return strips_.middleCols(top / strip_height * size(), size());
  }

  // One implicit QR step on rows `first` to `last`, with Wilkinson's shift.
  void chase_bulge(Index first, Index last) {
    const double half_gap = (diagonal_[last - 1] - diagonal_[last]) / 2;
    const double coupling = beside_[last - 1] * beside_[last - 1];
    const double root = std::copysign(std::sqrt(half_gap * half_gap + coupling), half_gap);
    double kept = diagonal_[first] - diagonal_[last] + coupling / (half_gap + root);
    double bulge = beside_[first];
    for (Index k = first; k < last; ++k) {
      const double length = std::sqrt(kept * kept + bulge * bulge);
      const bool underflows = length < 1e-150;
      const double cosine = rotations_(0, k) = underflows ? 1 : kept / length;
      const double sine = rotations_(1, k) = underflows ? 0 : bulge / length;
      if (k > first) beside_[k - 1] = length;
      const double change = sine * (diagonal_[k + 1] - diagonal_[k]) + 2 * cosine * beside_[k];
      diagonal_[k] += sine * change;
      diagonal_[k + 1] -= sine * change;
      kept = beside_[k] = cosine * change - beside_[k];
      if (k + 1 < last) {
        bulge = sine * beside_[k + 1];
        beside_[k + 1] *= cosine;
      }
    }
  }

  // Each rotation hands one column on to the next, which can stay in registers.
  void rotate_vectors(Index first, Index last) {
    for (Index top = 0; top < size(); top += strip_height) {
      auto columns = strip(top);
      Column carried = columns.col(first);
      for (Index k = first; k < last; ++k) {
        const double cosine = rotations_(0, k);
        const double sine = rotations_(1, k);
        const Column next = columns.col(k + 1);
        columns.col(k) = cosine * carried + sine * next;
        carried = cosine * next - sine * carried;
      }
      columns.col(last) = carried;
    }
  }

  Vector diagonal_;
  Vector beside_;  // the entries next to the diagonal
  Strips strips_;
  Matrix rotations_;  // the cosines and sines of the latest step
};

bool eigensystem(Input symmetric, double* values, Output vectors) {
  const Matrix lower = view(symmetric).triangularView<Eigen::Lower>();
  if (!lower.allFinite()) return false;
  const double scale = lower.cwiseAbs().maxCoeff() + DBL_MIN;
  TridiagonalQr qr(lower / scale);
  if (!qr.converge()) return false;
  Vector::Map(values, symmetric.rows) = scale * qr.values();
  qr.copy_vectors(view(vectors));
  return true;
}

bool factorise(Output symmetric) {
  View<Matrix> in_place = view(symmetric);
  return Eigen::LLT<Eigen::Ref<Matrix>>(in_place).info() == Eigen::Success;
}

void solve_lower(Input lower, Output b) {
  view(lower).triangularView<Eigen::Lower>().solveInPlace(view(b));
}

void solve_transposed(Input lower, Output b) {
  view(lower).transpose().triangularView<Eigen::Upper>().solveInPlace(view(b));
}

}  // namespace

constinit const MatrixRoutines FACE_MATRIX_ROUTINES{multiply, eigensystem, factorise, solve_lower,
                                                    solve_transposed};

}  // namespace face::kernels
