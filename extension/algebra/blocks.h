// Hands Eigen's matrices to kernels/matrix. Private to algebra/.
#pragma once

#include "algebra/matrix.h"
#include "kernels/matrix/routines.h"

namespace face::methods {

inline kernels::Input input(const MatrixView& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.outerStride()};
}

inline kernels::Output output(Eigen::Ref<Matrix> matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.outerStride()};
}

}  // namespace face::methods
