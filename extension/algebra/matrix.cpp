#include "algebra/matrix.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "algebra/blocks.h"

namespace face::methods {
namespace {

using kernels::Transpose;

// A product is made in square tiles of this side, whatever the number of threads, so that the order
// of its additions depends on its shape alone.
constexpr Index tile_side = 288;
// Fewer multiplications than this take less time than starting a thread.
constexpr double worth_sharing = 2e7;

enum class Tiles { all, lower };

Index tiles_over(Index length) { return (length + tile_side - 1) / tile_side; }

MatrixView slice(const MatrixView& matrix, bool by_columns, Index start, Index count) {
  if (by_columns) return matrix.middleCols(start, count);
  return matrix.middleRows(start, count);
}

Matrix multiply(const MatrixView& a, const MatrixView& b, Transpose transpose, Tiles tiles,
                Job* job) {
  const bool a_transposed = transpose == Transpose::first;
  const bool b_transposed = transpose == Transpose::second;
  const Index depth = a_transposed ? a.rows() : a.cols();
  if (depth != (b_transposed ? b.cols() : b.rows())) {
    throw std::logic_error("the shapes of a matrix product do not agree");
  }
  Matrix result(a_transposed ? a.cols() : a.rows(), b_transposed ? b.rows() : b.cols());
  if (depth == 0) return result.setZero();

  const Index tiles_down = tiles_over(result.rows());
  const auto fill_tile = [&](size_t tile) {
    const Index top = static_cast<Index>(tile) % tiles_down * tile_side;
    const Index left = static_cast<Index>(tile) / tiles_down * tile_side;
    if (tiles == Tiles::lower && top < left) return;
    const Index height = std::min(tile_side, result.rows() - top);
    const Index width = std::min(tile_side, result.cols() - left);
    kernels::matrix_routines().multiply(input(slice(a, a_transposed, top, height)),
                                        input(slice(b, !b_transposed, left, width)), transpose,
                                        output(result.block(top, left, height, width)));
  };
  const size_t count = tiles_down * tiles_over(result.cols());
  if (job != nullptr && static_cast<double>(result.size()) * depth > worth_sharing) {
    job->for_each(count, fill_tile);
  } else {
    for (size_t tile = 0; tile < count; ++tile) fill_tile(tile);
  }
  return result;
}

Matrix mirror_lower_triangle(Matrix square) {
  square.triangularView<Eigen::StrictlyUpper>() = square.transpose();
  return square;
}

}  // namespace

Matrix product(const MatrixView& a, const MatrixView& b, Job* job) {
  return multiply(a, b, Transpose::neither, Tiles::all, job);
}

Matrix inner_products(const MatrixView& a, const MatrixView& b, Job* job) {
  return multiply(a, b, Transpose::first, Tiles::all, job);
}

Matrix outer_products(const MatrixView& a, const MatrixView& b, Job* job) {
  return multiply(a, b, Transpose::second, Tiles::all, job);
}

Matrix gram(const MatrixView& a, Job* job) {
  return mirror_lower_triangle(multiply(a, a, Transpose::first, Tiles::lower, job));
}

Matrix scatter(const MatrixView& a, Job* job) {
  return mirror_lower_triangle(multiply(a, a, Transpose::second, Tiles::lower, job));
}

std::vector<Index> largest_first(const Vector& values) {
  std::vector<Index> order(values.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, [&](Index a, Index b) { return values[a] > values[b]; });
  return order;
}

Matrix add_to_diagonal(Matrix square, double amount) {
  square.diagonal().array() += amount;
  return square;
}

}  // namespace face::methods
