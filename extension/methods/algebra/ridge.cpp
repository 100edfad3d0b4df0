#include "methods/algebra/ridge.h"

#include "methods/algebra/decompose.h"

namespace face::methods {

Matrix fit_ridge(const MatrixView& inputs, const MatrixView& targets, double penalty, Job* job) {
  const Svd svd = thin_svd(inputs, inputs.rows(), job);
  const Vector gains = svd.values.array() / (svd.values.array().square() + penalty);
  return outer_products(product(targets, svd.right, job) * gains.asDiagonal(), svd.left, job);
}

}  // namespace face::methods
