// Matrices as a trained model keeps them: in single precision, which halves its size and the time
// to make a template.
#pragma once

#include "methods/algebra/matrix.h"
#include "support/bytes.h"

namespace face::methods {

using FloatVector = Eigen::VectorXf;
using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// matrix * vector, by kernels::dot(), and so the same to the bit on every processor.
FloatVector transform(const FloatMatrix& matrix, const Eigen::Ref<const FloatVector>& vector);

// The writers throw Error for a number that is not finite.
void write_matrix(ByteWriter& writer, const FloatMatrix& matrix);
void write_vector(ByteWriter& writer, const FloatVector& vector);

inline constexpr Index any_size = -1;

// The readers report a damaged blob unless the shape is as expected and every number is finite.
FloatMatrix read_matrix(ByteReader& reader, Index rows = any_size, Index columns = any_size);
FloatVector read_vector(ByteReader& reader, Index size = any_size);

}  // namespace face::methods
