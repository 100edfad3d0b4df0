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

TEST(Dot, ATableEqualsItsSingleProductsOnEveryInstructionSet) {
  Random random(2);
  for (size_t length = 1; length < 140; ++length) {
    const size_t rows = 1 + random.below(11);
    const size_t columns = 1 + random.below(11);
    const auto left = random_floats(random, rows * length);
    const auto right = random_floats(random, columns * length);
    std::vector<float> singles(rows * columns);
    for (size_t i = 0; i < singles.size(); ++i) {
      singles[i] = dot(&left[i % rows * length], &right[i / rows * length], length);
    }
    for (const InstructionSet set : available_instruction_sets()) {
      std::vector<float> table(singles.size());
      dot_table({left.data(), rows}, {right.data(), columns}, length, table.data(), set);
      EXPECT_EQ(table, singles) << length;
    }
  }
}

}  // namespace
}  // namespace face::kernels
