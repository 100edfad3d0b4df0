// A fusion's weights, its templates, and what it makes of a forged blob.
#include "kernels/dot.h"
#include "methods/fusion/weights.h"
#include "methods/registry.h"
#include "model/header.h"
#include "model/member_source.h"
#include "model/vector_source.h"
#include "support/random.h"
#include "tests/testing.h"

namespace face::methods {
namespace {

using testing::fails_with;

uint8_t choice(std::string_view name) {
  return std::ranges::find(Combiner::choices, name, &Combiner::Choice::name) -
         Combiner::choices.begin();
}

// Each member's genuine scores lie `gaps` above its impostors', under independent unit noise.
Evidence evidence_with(const Vector& gaps, int subjects, uint64_t seed = 0) {
  Random random(seed);
  Evidence evidence{.scores = Matrix(gaps.size(), 2 * subjects)};
  for (int i = 0; i < 2 * subjects; ++i) {
    const Trial& trial = evidence.trials.emplace_back(Trial{0, i / 2, (i + 1) / 2 % subjects});
    for (Index member = 0; member < gaps.size(); ++member) {
      evidence.scores(member, i) = random.normal() + (trial.genuine() ? gaps[member] : 0);
    }
  }
  return evidence;
}

TEST(FusionWeights, AreProportionalToIndependentMembersSeparation) {
  const Evidence evidence = evidence_with(Eigen::Vector3d(3, 1, -2), 4000);
  const Vector weights = learn_weights(evidence.scores, evidence.trials);
  EXPECT_NEAR(weights[0], 0.75, 0.02);
  EXPECT_NEAR(weights[1], 0.25, 0.02);
  EXPECT_EQ(weights[2], 0);
}

TEST(FusionWeights, AreEqualForMembersThatSayNothing) {
  Evidence evidence = evidence_with(Vector::Zero(2), 10);
  evidence.scores.setConstant(7);
  const Combiner combiner = fit_combiner(choice("weighted"), {}, evidence);
  EXPECT_EQ(combiner.inputs[0].weight, 0.5);
  EXPECT_EQ(combined_trials(combiner, evidence).front().score, 0.5);
}

TEST(FusionWeights, HeldOutScoresDoNotFindSkillInNoise) {
  const auto gap = [](const std::vector<Trial>& trials) {
    double sum = 0;
    for (const Trial& trial : trials) sum += trial.genuine() ? trial.score : -trial.score;
    return sum;
  };
  double seen = 0;
  double held_out = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Evidence evidence = evidence_with(Vector::Zero(8), 24, seed);
    const Combiner combiner = fit_combiner(choice("weighted"), {}, evidence);
    seen += gap(combined_trials(combiner, evidence));
    const std::vector<Fold> folds = folds_for_every_trial(24, 0);
    size_t trials = 0;
    for (size_t fold = 0; fold < folds.size(); ++fold) {
      const std::vector<Trial> own = held_out_trials(combiner, evidence, folds, fold);
      held_out += gap(own);
      trials += own.size();
    }
    EXPECT_EQ(trials, evidence.trials.size());
  }
  EXPECT_LT(std::abs(held_out), 0.3 * seen);
}

Bytes cosine_blob() {
  ByteWriter writer = begin_model({.method = "embedding"});
  write_vector_model(writer, VectorSource(2), std::nullopt);
  return std::move(writer).seal();
}

Bytes fusion_blob(const Bytes& member, uint8_t rule, ViewPair pair = {}, double weight = 1) {
  ViewTable views;
  views.add({}, true);
  const Combiner combiner{rule, {{{2, 0.1}, weight}, {{0.5, 0.2}, 1}}, {3, -1}};
  ByteWriter writer = begin_model({.method = "fusion"});
  write_fusion(writer, std::vector{member, cosine_blob()}, views, {{pair, combiner}});
  return std::move(writer).seal();
}

TEST(FusionModel, NestedSumsAreOneInnerProduct) {
  const auto verifier =
      load_verifier(fusion_blob(fusion_blob(cosine_blob(), choice("sum")), choice("sum")), {});
  const Matcher& matcher = *verifier->matcher(0, 0);
  ASSERT_TRUE(matcher.is_inner_product());
  ASSERT_EQ(matcher.length(), 3 * 2 + 2 * 2);
  const auto gallery = matcher.encode({.vector = {3, 4}}, Side::gallery);
  const auto probe = matcher.encode({.vector = {1, 0}}, Side::probe);
  const auto fuse = [](double first) { return 3 * (2 * first + 0.1 + 0.5 * 0.6 + 0.2) - 1; };
  EXPECT_NEAR(kernels::dot(gallery.data(), probe.data(), gallery.size()), fuse(fuse(0.6)), 1e-4);
}

TEST(FusionModel, OtherRulesAreNoInnerProduct) {
  const Bytes blob = fusion_blob(fusion_blob(cosine_blob(), choice("max")), choice("sum"));
  EXPECT_FALSE(load_verifier(blob, {})->matcher(0, 0)->is_inner_product());
}

TEST(FusionModel, RefusesForgedBlobs) {
  const auto loading = [](const Bytes& blob) { return [blob] { load_verifier(blob, {}); }; };
  Bytes nested = cosine_blob();
  for (int depth = 0; depth <= deepest_fusion; ++depth) nested = fusion_blob(nested, choice("sum"));
  EXPECT_THAT(loading(nested), fails_with("nested too deeply"));
  EXPECT_THAT(loading(fusion_blob(cosine_blob(), choice("sum"), {0, 1})),
              fails_with("missing view"));
  EXPECT_THAT(loading(fusion_blob(cosine_blob(), choice("sum"), {}, NAN)),
              fails_with("out of range"));
  EXPECT_THAT(loading(fusion_blob(cosine_blob(), 6)), fails_with("unknown rule"));
}

}  // namespace
}  // namespace face::methods
