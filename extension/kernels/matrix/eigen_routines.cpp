// MatrixRoutines by Eigen. Compiled once per instruction set; see CMakeLists.txt here.
#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "kernels/matrix/routines.h"

#ifndef FACE_MATRIX_ROUTINES
#define FACE_MATRIX_ROUTINES portable_matrix_routines
#endif

namespace face::kernels {
namespace {

using Matrix = Eigen::MatrixXd;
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

bool eigensystem(Input symmetric, double* values, Output vectors) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(view(symmetric));
  if (solver.info() != Eigen::Success) return false;
  Eigen::VectorXd::Map(values, symmetric.rows) = solver.eigenvalues();
  view(vectors) = solver.eigenvectors();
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
