#include "kernels/dot.h"

#include <vector>

#include "support/random.h"
#include "tests/testing.h"

namespace face::kernels {
namespace {

std::vector<float> random_floats(Random& random, size_t count) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.normal());
  return values;
}

TEST(Dot, MatchesThePlainSumAndIsIdenticalOnEveryInstructionSet) {
  Random random(1);
  for (size_t length = 0; length < 300; ++length) {
    const auto a = random_floats(random, length);
    const auto b = random_floats(random, length);
    double plain = 0;
    for (size_t i = 0; i < length; ++i) plain += double{a[i]} * b[i];

    const float product = dot(a.data(), b.data(), length);
    EXPECT_NEAR(product, plain, 2e-5) << length;
    for (const InstructionSet set : available_instruction_sets()) {
      EXPECT_EQ(dot(a.data(), b.data(), length, set), product) << length;
    }
  }
}

TEST(Dot, RowsEqualSingleProducts) {
  Random random(2);
  constexpr size_t rows = 7;
  constexpr size_t length = 101;
  const auto matrix = random_floats(random, rows * length);
  const auto vector = random_floats(random, length);
  std::vector<float> products(rows);
  dot_rows(matrix.data(), rows, vector.data(), length, products.data());
  for (size_t row = 0; row < rows; ++row) {
    EXPECT_EQ(products[row], dot(&matrix[row * length], vector.data(), length));
  }
}

}  // namespace
}  // namespace face::kernels
