// The framework's parts on constructed numbers, and its reader on damaged models.
#include <algorithm>
#include <cmath>

#include "model/encoder_table.h"
#include "model/header.h"
#include "model/scorer.h"
#include "tests/methods/constructed.h"
#include "tests/methods/portraits.h"
#include "tests/testing.h"
#include "training/calibration.h"
#include "training/cohort.h"
#include "training/held_out.h"

namespace face::methods {
namespace {

using constructed::random_matrix;
using face::testing::fails_with;

TEST(Encoder, StepsDoWhatTheySay) {
  Random random(1);
  const Matrix x = random_matrix(random, 5, 3);
  const Matrix m = random_matrix(random, 5, 5);
  const Encoder input = Encoder::input(5);
  const auto gives = [&](const Encoder& encoder, const Matrix& expected) {
    return encoder.apply(x).isApprox(expected, 1e-5);
  };
  EXPECT_TRUE(gives(input.minus(m.col(0)).project(m), inner_products(m, x.colwise() - m.col(0))));
  EXPECT_TRUE(gives(input.quadratic(m), inner_products(x, product(m, x)).diagonal().transpose()));
  EXPECT_TRUE(gives(input.unit_length(), x.colwise().normalized()));
  EXPECT_TRUE(gives(input.times(0).unit_length(), 0 * x));
  EXPECT_TRUE(gives(input.mean_of_largest(1), x.colwise().maxCoeff()));
  EXPECT_TRUE(gives(input.times(2).then(Encoder::input(5).multiply(m)), product(m, 2 * x)));
  EXPECT_TRUE(gives(input.resample(std::array{4, 1}, std::array{2.0F, 3.0F}, 2),
                    2 * x.row(4) + 3 * x.row(1)));
}

TEST(Encoder, ThatDoublesItsOutputWithoutEndIsRefused) {
  Encoder encoder = Encoder::input(4);
  for (int i = 0; i < 26; ++i) encoder = Encoder::concatenate({encoder, encoder});
  ByteWriter writer(model_format);
  const EncoderWriter steps(writer, {&encoder, 1});
  const Bytes blob = std::move(writer).seal();
  ByteReader reader(blob, model_format);
  EXPECT_THAT([&] { return EncoderReader(reader, 4); }, fails_with("too many for its size"));
}

TEST(Calibration, RecoversTheLogLikelihoodRatioOfTwoGaussians) {
  // Means of 1020 and 1000 with a deviation of 10 give (score - 1010) / 5, whatever the counts.
  Random random(2);
  std::vector<Trial> trials(40'000);
  for (size_t i = 0; i < trials.size(); ++i) {
    const bool genuine = i % 10 == 0;
    trials[i] = {(genuine ? 1020 : 1000) + 10 * random.normal(), 0, genuine ? 0 : 1};
  }
  const Calibration line = fit_calibration(trials).calibration;
  EXPECT_NEAR(line.slope, 0.2, 0.01);
  EXPECT_NEAR(line(1010), 0, 0.05);
}

TEST(Calibration, KeepsTheOrderOfSeparableConstantAndBackwardScores) {
  for (const double genuine : {1.0, 0.0, -1.0}) {
    const Calibration line =
        fit_calibration(std::vector<Trial>{{genuine, 0, 0}, {0, 0, 1}, {0, 1, 0}}).calibration;
    EXPECT_GT(line.slope, 0);
    EXPECT_LT(std::abs(line(genuine)), 3);
  }
}

TEST(GenuinePairs, StayFewAndCoverEveryImageOfABusySubject) {
  View view;
  for (int photo = 0; photo < 200; ++photo) view.labels.push_back({.photo = photo});
  const GenuinePairs pairs = genuine_pairs(view, view);
  for (int image = 0; image < view.size(); ++image) {
    EXPECT_THAT(std::ranges::count(pairs.gallery, image),
                ::testing::AllOf(::testing::Ge(8), ::testing::Le(17)));
  }
}

TEST(Calibration, SteepensOnlyALineUnderWhichAPhotoFailsAgainstItself) {
  // Impostors score from -10 to 2 in the first pair, and to 1 in the two others.
  std::vector<std::vector<Trial>> pairs(3);
  for (int i = 0; i <= 1000; ++i) {
    for (int pair = 0; pair < 3; ++pair) {
      pairs[pair].push_back({-10 + (pair == 0 ? 0.012 : 0.011) * i, 0, 1});
    }
  }
  std::vector<std::optional<Calibration>> lines(3, Calibration{});
  const std::vector<std::vector<double>> self_scores{{}, {5, 1.5}, {5, 3}};
  let_photos_match_themselves(pairs, self_scores, lines);
  EXPECT_EQ(lines[0]->slope, 1);
  EXPECT_NEAR((*lines[1])(1.5), 1.5 * 1.64, 0.02);
  EXPECT_EQ((*lines[1])(0), 0);
  EXPECT_EQ(lines[2]->slope, 1);
}

TEST(Cohort, SubtractsTheMeanOfBothFacesBaselines) {
  const constructed::World world;
  const Settings settings{Options()};
  Job job;
  Memo memo;
  Random random(3);
  // The first projection is shared, as a view's PCA is. The second is new each time.
  const Matrix first = constructed::random_matrix(random, 9, constructed::pixels);
  const Encoder shared = Encoder::input(constructed::pixels).multiply(first);
  for (const bool has_offsets : {true, false, true}) {
    const Matrix second = constructed::random_matrix(random, 4, 9);
    const Encoder own = shared.multiply(second);
    Term term = has_offsets ? negative_squared_distance(own, own) : Term{{own}, {own}};
    term.constant = 7;
    const auto plain = [&](const Vector& a, const Vector& b) {
      const Vector x = product(second, product(first, a));
      const Vector y = product(second, product(first, b));
      return 7 + (has_offsets ? -(x - y).squaredNorm() : x.dot(y));
    };
    const auto baseline = [&](const Vector& face, const View& cohort, int except_subject) {
      const Matrix images = cohort.images();
      std::vector<double> scores;
      for (Index i = 0; i < cohort.size(); ++i) {
        if (cohort.labels[i].subject != except_subject)
          scores.push_back(plain(face, images.col(i)));
      }
      std::ranges::sort(scores, std::greater());
      return Vector::Map(scores.data(), cohort.size() / 5).mean();
    };
    const auto median_baseline = [&](const View& own, const View& cohort) {
      const Matrix images = own.images();
      std::vector<double> all(own.size());
      for (Index i = 0; i < own.size(); ++i)
        all[i] = baseline(images.col(i), cohort, own.labels[i].subject);
      std::ranges::sort(all);
      return all[all.size() / 2];
    };
    const double gallery_floor = median_baseline(world.views[0], world.views[1]);
    const double probe_floor = median_baseline(world.views[1], world.views[0]);
    const auto literal = [&](const Vector& a, const Vector& b) {
      return plain(a, b) - (std::max(baseline(a, world.views[1], -1), gallery_floor) +
                            std::max(baseline(b, world.views[0], -1), probe_floor)) /
                               2;
    };
    const PairModel model =
        relative_to_cohort(PairModel::of(term), {world.views, settings, job, memo}, {0, 1},
                           {.one_in = 5, .floor = 0.5});
    EXPECT_TRUE(world.scores(model, {0, 1}).isApprox(world.scores(literal, {0, 1}), 1e-3));
  }
}

// A stranger can seal any bytes with a valid checksum.
Bytes resealed(const Bytes& model, size_t position, uint8_t value) {
  constexpr size_t prefix = 8;
  ByteWriter writer(model_format);
  for (size_t i = prefix; i + sizeof(uint64_t) < model.size(); ++i) {
    writer.value(i == position ? value : model[i]);
  }
  return std::move(writer).seal();
}

TEST(Model, WithAnyByteChangedIsRefusedOrScoresFinitely) {
  const std::vector<Image> samples = portraits::population(4, {0});
  const Bytes model =
      portraits::train("patch_whole", samples,
                       R"({"rank": 1, "patch_sizes": 64, "tune": false, "calibrate": false})");
  const auto try_damage = [&](size_t position, uint8_t value) {
    try {
      const auto verifier = portraits::load(resealed(model, position, value));
      const Matcher* matcher = verifier->matcher(0, 0);
      ASSERT_NE(matcher, nullptr);
      const auto gallery = matcher->encode(samples[0], Side::gallery);
      const auto probe = matcher->encode(samples[1], Side::probe);
      EXPECT_TRUE(std::isfinite(matcher->score(gallery.data(), probe.data()))) << position;
    } catch (const Error& refusal) {
      EXPECT_STRNE(refusal.what(), "");
    }
  };
  // Nearly everything but the bases' own numbers lies near the two ends.
  Random random(3);
  for (size_t offset = 0; offset < 500; ++offset) {
    try_damage(offset, random.below(256));
    try_damage(model.size() - 1 - offset, random.below(256));
  }
}

}  // namespace
}  // namespace face::methods
