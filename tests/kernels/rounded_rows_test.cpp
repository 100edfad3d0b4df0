#include "kernels/rounded_rows.h"

#include <cmath>

#include "kernels/dot.h"
#include "support/random.h"
#include "tests/testing.h"

namespace face::kernels {
namespace {

// Like real templates: columns of very different sizes, some constant, some far from zero.
class Population {
 public:
  Population(Random& random, size_t count, size_t length) : values_(count * length) {
    for (size_t j = 0; j < length; ++j) {
      const double spread = random.below(8) == 0 ? 0 : std::pow(10, random.uniform(-3, 2));
      const double centre = random.below(4) == 0 ? 100 * random.normal() : 0;
      for (size_t i = 0; i < count; ++i) {
        values_[i * length + j] = static_cast<float>(centre + spread * random.normal());
      }
    }
    for (size_t i = 0; i < count; ++i) rows.push_back(&values_[i * length]);
  }

  std::vector<const float*> rows;

 private:
  std::vector<float> values_;
};

TEST(RoundedRows, BoundsHoldEveryScoreOnEveryInstructionSet) {
  Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const size_t length = 1 + random.below(trial % 2 == 0 ? 8 : 300);
    const Population gallery(random, 1 + random.below(200), length);
    const Population probes(random, 1 + random.below(9), length);
    const RoundedRows rounded(gallery.rows, length);
    for (const InstructionSet set : available_instruction_sets()) {
      std::vector<ScoreBound> bounds;
      rounded.screen(probes.rows, std::vector(probes.rows.size(), -INFINITY), bounds, set);
      ASSERT_EQ(bounds.size(), gallery.rows.size() * probes.rows.size());
      for (const ScoreBound& bound : bounds) {
        const float score = dot(gallery.rows[bound.row], probes.rows[bound.probe], length);
        ASSERT_LE(bound.low, score) << trial;
        ASSERT_GE(bound.high, score) << trial;
      }
    }
  }
}

TEST(RoundedRows, AFloorKeepsAllThatReachItAndFewOthers) {
  constexpr size_t length = 128;
  constexpr size_t count = 1000;
  Random random(4);
  std::vector<float> values((count + 1) * length);
  for (float& value : values) value = static_cast<float>(random.normal());
  std::vector<const float*> rows(count);
  for (size_t i = 0; i < count; ++i) rows[i] = &values[i * length];
  const float* const probe[] = {&values[count * length]};
  const float floor[] = {2 * std::sqrt(float{length})};

  for (const InstructionSet set : available_instruction_sets()) {
    std::vector<ScoreBound> survivors;
    RoundedRows(rows, length).screen(probe, floor, survivors, set);
    const auto reaches = [&](const float* row) { return dot(row, probe[0], length) >= floor[0]; };
    const auto expected = std::ranges::count_if(rows, reaches);
    ASSERT_GT(expected, 10);
    EXPECT_EQ(
        std::ranges::count_if(survivors, [&](auto bound) { return reaches(rows[bound.row]); }),
        expected);
    EXPECT_LT(std::ssize(survivors), 3 * expected);
  }
}

}  // namespace
}  // namespace face::kernels
