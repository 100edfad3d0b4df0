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

std::vector<ScoreBound> survivors_of(const RoundedRows& rows, std::span<const float* const> probes,
                                     float floor, InstructionSet set) {
  std::vector<ScoreBound> survivors;
  rows.screen(
      probes, std::vector(probes.size(), floor),
      [&](const ScoreBound& bound) { survivors.push_back(bound); }, set);
  return survivors;
}

// Both tests of the screen: a floor at a row's own score must let that row through.
void expect_sound_bounds(std::span<const float* const> rows, std::span<const float* const> probes,
                         size_t length) {
  const RoundedRows rounded(rows, length);
  for (const InstructionSet set : available_instruction_sets()) {
    const std::vector<ScoreBound> bounds = survivors_of(rounded, probes, -INFINITY, set);
    ASSERT_EQ(bounds.size(), rows.size() * probes.size());
    for (const ScoreBound& bound : bounds) {
      const float score = dot(rows[bound.row], probes[bound.probe], length);
      ASSERT_LE(bound.low, score);
      ASSERT_GE(bound.high, score);
    }
    for (size_t row = 0; row < rows.size(); row += 1 + rows.size() / 8) {
      std::vector<float> floors;
      for (const float* probe : probes) floors.push_back(dot(rows[row], probe, length));
      size_t found = 0;
      rounded.screen(
          probes, floors, [&](const ScoreBound& bound) { found += bound.row == row ? 1 : 0; }, set);
      ASSERT_EQ(found, probes.size());
    }
  }
}

TEST(RoundedRows, BoundsHoldEveryScoreOnEveryInstructionSet) {
  Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const size_t length = 1 + random.below(trial % 2 == 0 ? 8 : 300);
    const Population gallery(random, 1 + random.below(200), length);
    const Population probes(random, 1 + random.below(9), length);
    SCOPED_TRACE(trial);
    expect_sound_bounds(gallery.rows, probes.rows, length);
  }
}

// Every code is at its limit and has its probe's sign, so the sums are as large as they can be.
TEST(RoundedRows, NoSumOverflows) {
  Random random(5);
  for (const size_t length : {size_t{2}, size_t{31}, size_t{256}, RoundedRows::max_length}) {
    for (const size_t pairs_apart : {1, 2, 5, 16}) {
      for (const bool is_mixed : {false, true}) {
        std::vector<float> row(length);
        std::vector<float> opposite(length);
        std::vector<float> probe(length);
        for (size_t j = 0; j < length; ++j) {
          row[j] = is_mixed && random.below(2) == 0 ? -1 : 1;
          opposite[j] = -row[j];
          probe[j] = j / 2 % pairs_apart == 0 ? row[j] : 0;
        }
        const float* const rows[] = {row.data(), opposite.data()};
        expect_sound_bounds(rows, std::vector<const float*>(probes_at_once + 1, probe.data()),
                            length);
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
  const float floor = 2 * std::sqrt(float{length});

  for (const InstructionSet set : available_instruction_sets()) {
    const auto survivors = survivors_of(RoundedRows(rows, length), probe, floor, set);
    const auto reaches = [&](const float* row) { return dot(row, probe[0], length) >= floor; };
    const auto expected = std::ranges::count_if(rows, reaches);
    ASSERT_GT(expected, 10);
    EXPECT_EQ(
        std::ranges::count_if(survivors, [&](auto bound) { return reaches(rows[bound.row]); }),
        expected);
    EXPECT_LT(std::ssize(survivors), 2 * expected);
  }
}

}  // namespace
}  // namespace face::kernels
