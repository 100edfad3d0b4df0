#include "methods/lucey_chen/dct_patch.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace face::methods {
namespace {

// A row for each frequency.
Matrix cosines_over(const Patch& patch) {
  const auto side = std::lround(std::sqrt(patch.size()));
  return Matrix::NullaryExpr(side, side, [&](Index frequency, Index pixel) {
    return std::sqrt((frequency == 0 ? 1.0 : 2.0) / side) *
           std::cos(std::numbers::pi * frequency * (pixel + 0.5) / side);
  });
}

// Of each coefficient, numbered vertical frequency + side * horizontal frequency.
Vector coefficient_variances(const View& view, const Patch& patch) {
  const Matrix cosines = cosines_over(patch);
  const Index side = cosines.rows();
  Matrix pixels = view.images(patch);
  pixels.colwise() -= Vector(pixels.rowwise().mean());
  Matrix half_done = product(cosines, Matrix::Map(pixels.data(), side, side * view.size()));
  for (Index image = 0; image < view.size(); ++image) {
    half_done.middleCols(image * side, side).transposeInPlace();
  }
  const Matrix coefficients = product(cosines, half_done);
  return Matrix::Map(coefficients.data(), side * side, view.size()).cwiseAbs2().rowwise().mean();
}

}  // namespace

Matrix strongest_cosines(const TrainingSet& training, ViewPair pair, const Patch& patch, int rank) {
  const auto variances = [&](int view) -> const Vector& {
    return training.shared([&] { return coefficient_variances(training.views[view], patch); }, view,
                           patch.front(), patch.size());
  };
  const std::vector<Index> order = largest_first(variances(pair.gallery) + variances(pair.probe));
  const Matrix cosines = cosines_over(patch);
  const Index side = cosines.rows();
  return Matrix::NullaryExpr(
      side * side, std::min<Index>(rank, side * side), [&](Index pixel, Index k) {
        return cosines(order[k] % side, pixel / side) * cosines(order[k] / side, pixel % side);
      });
}

const DifferenceFeatures& dct_features(const TrainingSet& training, ViewPair pair,
                                       const Patch& patch) {
  const int rank = training.settings.integer("rank");
  const auto compute = [&] {
    const Matrix basis = strongest_cosines(training, pair, patch, rank);
    const auto features = [&](int view) {
      return inner_products(basis, training.views[view].images(patch));
    };
    return DifferenceFeatures{
        training.input().select(patch).project(basis),
        pair_moments(features(pair.gallery), features(pair.probe), training.genuine(pair))};
  };
  return training.shared(compute, pair.gallery, pair.probe, patch.front(), patch.size(), rank);
}

}  // namespace face::methods
