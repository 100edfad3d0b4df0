// Hands Eigen's matrices to kernels/matrix. Private to algebra/.
#pragma once

#include "kernels/matrix/routines.h"
#include "methods/algebra/matrix.h"

namespace face::methods {

inline kernels::Input input(const MatrixView& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.outerStride()};
}

inline kernels::Output output(Eigen::Ref<Matrix> matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.outerStride()};
}

}  // namespace face::methods
