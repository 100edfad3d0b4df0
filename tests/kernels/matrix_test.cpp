#include <algorithm>
#include <vector>

#include "kernels/matrix/routines.h"
#include "support/random.h"
#include "tests/testing.h"

namespace face::kernels {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

// A square matrix that starts `offset` numbers into its allocation.
struct Square {
  ptrdiff_t side;
  size_t offset = 0;
  std::vector<double> storage = std::vector<double>(offset + side * side);

  double& at(ptrdiff_t row, ptrdiff_t column) { return storage[offset + column * side + row]; }
  Input in() { return {&at(0, 0), side, side, side}; }
  Output out() { return {&at(0, 0), side, side, side}; }
  std::vector<double> numbers() const { return {storage.begin() + offset, storage.end()}; }
};

Square random_square(ptrdiff_t side, size_t offset = 0) {
  Random random(1);
  Square square{side, offset};
  for (ptrdiff_t i = 0; i < side * side; ++i) square.at(i % side, i / side) = random.normal();
  return square;
}

// Chains every routine: with a a' + I = L L', returns inverse(L') inverse(L) a, then eigenvalues.
std::vector<double> run_every_routine(InstructionSet set, ptrdiff_t side, size_t offset = 0) {
  const MatrixRoutines& routines = matrix_routines(set);
  Square a = random_square(side, offset);
  Square symmetric{side, offset};
  routines.multiply(a.in(), a.in(), Transpose::second, symmetric.out());
  for (ptrdiff_t i = 0; i < side; ++i) symmetric.at(i, i) += 1;

  std::vector<double> values(side);
  Square vectors{side, offset};
  EXPECT_TRUE(routines.eigensystem(symmetric.in(), values.data(), vectors.out()));
  std::ranges::sort(values);
  EXPECT_TRUE(routines.factorise(symmetric.out()));
  routines.solve_lower(symmetric.in(), a.out());
  routines.solve_transposed(symmetric.in(), a.out());
  std::vector<double> results = a.numbers();
  results.append_range(values);
  return results;
}

TEST(MatrixRoutines, MultiplyEqualsThePlainSumOnEveryInstructionSet) {
  constexpr ptrdiff_t side = 67;
  Square a = random_square(side);
  Square plain{side};
  for (ptrdiff_t row = 0; row < side; ++row) {
    for (ptrdiff_t column = 0; column < side; ++column) {
      for (ptrdiff_t k = 0; k < side; ++k) plain.at(row, column) += a.at(row, k) * a.at(k, column);
    }
  }
  for (const InstructionSet set : available_instruction_sets()) {
    Square product{side};
    matrix_routines(set).multiply(a.in(), a.in(), Transpose::neither, product.out());
    EXPECT_THAT(product.numbers(), Pointwise(DoubleNear(1e-11), plain.numbers()));
  }
}

TEST(MatrixRoutines, AgreeAcrossInstructionSets) {
  const auto portable = run_every_routine(InstructionSet::portable, 67);
  for (const InstructionSet set : available_instruction_sets()) {
    EXPECT_THAT(run_every_routine(set, 67), Pointwise(DoubleNear(1e-9), portable));
  }
}

// Otherwise a model would depend on where the allocator happened to put its matrices.
TEST(MatrixRoutines, DoNotDependOnAlignment) {
  for (const InstructionSet set : available_instruction_sets()) {
    for (const ptrdiff_t side : {1, 2, 3, 4, 5, 6, 7, 9, 13, 17, 33, 67}) {
      for (size_t offset = 1; offset < 8; ++offset) {
        EXPECT_EQ(run_every_routine(set, side, offset), run_every_routine(set, side)) << side;
      }
    }
  }
}

}  // namespace
}  // namespace face::kernels
