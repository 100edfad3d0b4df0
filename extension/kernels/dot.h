// The inner product behind every reported score.
//
// The order of its additions is fixed, so a pair has the same score, to the bit, on every path and
// every instruction set: there are always 32 running sums, which are then folded in halves.
#pragma once

#include <cstddef>

#include "kernels/instruction_set.h"

namespace face::kernels {

float dot(const float* a, const float* b, size_t length, InstructionSet set);
float dot(const float* a, const float* b, size_t length);

// products[r] = dot(row r, vector), for a row-major matrix of `rows` x `length`.
void dot_rows(const float* matrix, size_t rows, const float* vector, size_t length,
              float* products);

}  // namespace face::kernels
