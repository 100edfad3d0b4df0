// The dense linear algebra that training spends its time in, for each instruction set.
// methods/algebra wraps it; no Eigen type crosses this interface.
#pragma once

#include <cstddef>

#include "kernels/instruction_set.h"

namespace face::kernels {

// A column-major matrix, or part of one, in the caller's memory.
template <typename Number>
struct Block {
  Number* data;
  ptrdiff_t rows;
  ptrdiff_t columns;
  ptrdiff_t stride;  // from one column to the next
};
using Input = Block<const double>;
using Output = Block<double>;

enum class Transpose { neither, first, second };

struct MatrixRoutines {
  void (*multiply)(Input first, Input second, Transpose transpose, Output product);

  // Reads the lower triangle; the values come in no order. False if a number is not finite.
  bool (*eigensystem)(Input symmetric, double* values, Output vectors);

  // Replaces the lower triangle by its Cholesky factor. False unless positive definite.
  bool (*factorise)(Output symmetric);

  // Replace b by inverse(lower) * b, and by inverse(lower') * b.
  void (*solve_lower)(Input lower, Output b);
  void (*solve_transposed)(Input lower, Output b);
};

const MatrixRoutines& matrix_routines(InstructionSet set = best_instruction_set());

// One compilation of eigen_routines.cpp defines each of these.
extern const MatrixRoutines portable_matrix_routines;
extern const MatrixRoutines avx2_matrix_routines;
extern const MatrixRoutines avx512_matrix_routines;

}  // namespace face::kernels
