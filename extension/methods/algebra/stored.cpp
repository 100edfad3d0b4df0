#include "methods/algebra/stored.h"

#include <cstring>
#include <span>
#include <stdexcept>

#include "kernels/dot.h"
#include "support/error.h"

namespace face::methods {
namespace {

// Bounds the other side of an empty matrix, which the blob's size does not.
constexpr uint32_t longest_side = 1 << 20;

Index read_side(ByteReader& reader, Index expected) {
  const auto side = reader.value<uint32_t>();
  reader.require(side <= longest_side && (expected == any_size || side == expected),
                 "a matrix has the wrong shape");
  return side;
}

// Unlike Eigen's allFinite(), this is vectorised: zero times anything but a finite number is NaN.
bool is_finite(const FloatMatrix& matrix) { return (matrix.array() * 0).sum() == 0; }

}  // namespace

FloatVector transform(const FloatMatrix& matrix, const Eigen::Ref<const FloatVector>& vector) {
  if (matrix.cols() != vector.size()) {
    throw std::logic_error("the shapes of a matrix and a vector do not agree");
  }
  FloatVector result(matrix.rows());
  kernels::dot_rows(matrix.data(), matrix.rows(), vector.data(), vector.size(), result.data());
  return result;
}

void write_matrix(ByteWriter& writer, const FloatMatrix& matrix) {
  if (!is_finite(matrix)) {
    throw Error("training gave a number that is not finite: the images vary too little");
  }
  writer.value<uint32_t>(matrix.rows());
  writer.value<uint32_t>(matrix.cols());
  writer.array(std::span(matrix.data(), matrix.size()));
}

void write_vector(ByteWriter& writer, const FloatVector& vector) {
  write_matrix(writer, vector.transpose());
}

FloatMatrix read_matrix(ByteReader& reader, Index rows, Index columns) {
  rows = read_side(reader, rows);
  columns = read_side(reader, columns);
  const ByteView numbers = reader.view(sizeof(float));
  reader.require(numbers.size() == rows * columns * sizeof(float),
                 "a matrix's size does not match its shape");
  FloatMatrix matrix(rows, columns);
  if (!numbers.empty()) std::memcpy(matrix.data(), numbers.data(), numbers.size());
  reader.require(is_finite(matrix), "a number is not finite");
  return matrix;
}

FloatVector read_vector(ByteReader& reader, Index size) {
  return read_matrix(reader, 1, size).transpose();
}

}  // namespace face::methods
