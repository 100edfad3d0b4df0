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

// `count` vectors, one after another.
struct Vectors {
  const float* numbers;
  size_t count;
};

// products[c * rows.count + r] = dot(row r, column c), each of `length` numbers.
void dot_table(Vectors rows, Vectors columns, size_t length, float* products,
               InstructionSet set = best_instruction_set());

}  // namespace face::kernels
