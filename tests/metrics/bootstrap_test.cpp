// The fast bootstrap against writing each resample out.
#include "metrics/bootstrap.h"

#include <cmath>

#include "support/random.h"
#include "tests/testing.h"

namespace face::metrics {
namespace {

std::optional<double> eer_of_repeated_trials(const ScoreSet& scores, uint32_t seed,
                                             uint32_t resample) {
  ScoreSetBuilder repeated;
  for (const TrialsOfKind* trials : {&scores.genuine, &scores.impostor}) {
    for (size_t i = 0; i < trials->size(); ++i) {
      const auto [gallery, probe] = trials->pairs[i];
      int copies = subject_weight(scores.subjects[gallery], seed, resample);
      if (probe != gallery) copies *= subject_weight(scores.subjects[probe], seed, resample);
      while (copies-- > 0) repeated.add(trials->scores[i], trials == &scores.genuine);
    }
  }
  return eer(std::move(repeated).finish());
}

TEST(Bootstrap, EqualsTheEerOfTrialsRepeatedByTheirWeights) {
  Random random(2);
  Job job(2);
  for (const size_t subjects : {2, 3, 12}) {
    ScoreSetBuilder builder;
    for (int trial = 0; trial < 1500; ++trial) {
      const size_t gallery = random.below(subjects);
      const size_t probe = random.below(subjects);
      const double score = std::round(4 * random.normal() + (gallery == probe ? gallery : 0));
      builder.add(std::abs(score) > 7 ? score * HUGE_VAL : score, gallery == probe,
                  std::to_string(gallery), std::to_string(probe));
    }
    const ScoreSet scores = std::move(builder).finish();
    const ResampledRate resampled =
        resample_eer(scores, {.resamples = 100, .seed = 3}, job).value();
    ASSERT_EQ(resampled.resamples.size(), 100);
    for (uint32_t i = 0; i < 100; ++i) {
      EXPECT_THAT(resampled.resamples[i], ::testing::NanSensitiveDoubleEq(
                                              eer_of_repeated_trials(scores, 3, i).value_or(NAN)));
    }
  }
}

TEST(Bootstrap, WeightsHaveMeanAndVarianceOne) {
  constexpr int draws = 200'000;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < draws; ++i) {
    const double deviation = subject_weight(std::to_string(i % 200), 0, i / 200) - 1;
    sum += deviation;
    squares += deviation * deviation;
  }
  EXPECT_NEAR(sum / draws, 0, 0.01);
  EXPECT_NEAR(squares / draws, 1, 0.02);
}

}  // namespace
}  // namespace face::metrics
