// Sorting against the standard library, and blobs that are sealed correctly but wrong inside.
#include "metrics/score_set.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "metrics/sort.h"
#include "support/random.h"
#include "tests/testing.h"

namespace face::metrics {
namespace {

using testing::fails_with;
using Row = std::tuple<double, uint32_t, uint32_t>;

std::vector<Row> rows_of(const TrialsOfKind& trials) {
  std::vector<Row> rows;
  rows.reserve(trials.size());
  for (size_t i = 0; i < trials.size(); ++i) {
    rows.emplace_back(trials.scores[i], trials.pairs[i].gallery, trials.pairs[i].probe);
  }
  return rows;
}

TEST(Sort, AgreesWithTheStandardLibrary) {
  Random random(1);
  const std::vector<std::function<double()>> distributions = {
      [&] { return random.normal(); },
      [&] { return 1 + 0x1p-52 * static_cast<double>(random.below(1000)); },
      [&] { return static_cast<double>(random.below(3)); },
      [&] { return std::ldexp(random.uniform(1, 2), static_cast<int>(random.below(2100)) - 1050); },
      [&] { return random.below(1000) == 0 ? -HUGE_VAL : random.uniform(); }};
  for (const auto& draw : distributions) {
    for (const size_t count : {1, 32, 33, 1000, 50'000}) {
      TrialsOfKind trials;
      for (size_t i = 0; i < count; ++i) {
        trials.scores.push_back(draw());
        trials.pairs.push_back({static_cast<uint32_t>(random.below(5)), static_cast<uint32_t>(i)});
      }
      TrialsOfKind anonymous{.scores = trials.scores};
      std::vector<Row> expected = rows_of(trials);
      std::sort(expected.begin(), expected.end());
      sort(trials);
      sort(anonymous);
      ASSERT_EQ(rows_of(trials), expected);
      ASSERT_EQ(anonymous.scores, trials.scores);
    }
  }
}

ScoreSet set_of(size_t subjects, double step) {
  ScoreSetBuilder builder;
  builder.add(NAN, true);
  for (size_t i = 0; i < subjects; ++i) {
    builder.add(step * static_cast<double>(i), i % 3 == 0, std::to_string(i), "0");
  }
  return std::move(builder).finish();
}

TEST(ScoreSet, SurvivesItsBlobAtEveryWidth) {
  for (const size_t subjects : {0, 7, 65'536, 65'537}) {
    for (const double step : {0.5, 0.1}) {
      const ScoreSet scores = set_of(subjects, step);
      EXPECT_EQ(ScoreSet::parse(scores.serialise()), scores);
    }
  }
}

TEST(ScoreSet, TakesEightBytesPerTrialForFloatScoresWithSubjects) {
  ScoreSetBuilder builder;
  for (int i = 0; i < 1000; ++i) builder.add(0.1F * static_cast<float>(i), i < 10, "a", "b");
  EXPECT_LT(std::move(builder).finish().serialise().size(), 8 * 1000 + 128);
}

TEST(ScoreSet, IsReadFromAnUnalignedBlob) {
  const ScoreSet scores = set_of(20, 0.1);
  Bytes blob = scores.serialise();
  blob.insert(blob.begin(), 0);
  EXPECT_EQ(eer(ScoresInBlob(ByteView(blob).subspan(1))), eer(scores));
}

TEST(ScoreSet, RefusesAForgedBlob) {
  const auto parse_after = [](void (*forge)(ScoreSet&)) {
    return [forge] {
      ScoreSet scores = set_of(9, 0.1);
      forge(scores);
      ScoreSet::parse(scores.serialise());
    };
  };
  EXPECT_THAT(parse_after([](ScoreSet& s) { s.genuine.scores[0] = 9; }), fails_with("ascending"));
  EXPECT_THAT(parse_after([](ScoreSet& s) { s.impostor.scores[0] = NAN; }),
              fails_with("ascending"));
  EXPECT_THAT(parse_after([](ScoreSet& s) { s.subjects[1] = "0"; }),
              fails_with("subjects are not"));
  EXPECT_THAT(parse_after([](ScoreSet& s) { s.genuine.pairs.pop_back(); }), fails_with("number"));
  EXPECT_THAT(parse_after([](ScoreSet& s) { s.genuine.pairs[0].probe = 9; }), fails_with("listed"));
  EXPECT_THAT(parse_after([](ScoreSet& s) { s.genuine.failures = -1; }), fails_with("too many"));
}

}  // namespace
}  // namespace face::metrics
