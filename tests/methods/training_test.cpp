// What training does for every method: views, pairs, tuning, calibration, and awkward sets.
#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "metrics/rates.h"
#include "metrics/score_set.h"
#include "support/random.h"
#include "tests/methods/portraits.h"
#include "tests/testing.h"

namespace face::methods {
namespace {

using face::testing::fails_with;
using portraits::eer_of_strangers;
using portraits::load;
using portraits::population;
using portraits::portrait;
using portraits::posed;
using portraits::score;
using portraits::train;

constexpr std::string_view raw = R"({"tune": false, "calibrate": false})";

Image darkened(Image sample, double gain) {
  auto chip = std::make_shared<vision::Chip>(*sample.chip);
  for (uint8_t& level : chip->grey.pixels.data) level = static_cast<uint8_t>(gain * level);
  sample.chip = chip;
  return sample;
}

class OwnMethod : public ::testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(Both, OwnMethod, ::testing::Values("patch_whole", "dense"));

TEST_P(OwnMethod, ModelDependsOnNeitherOrderNorThreads) {
  std::vector<Image> samples = population(8, {0, 30});
  const Bytes model = train(GetParam(), samples);
  Random(1).shuffle(samples);
  EXPECT_TRUE(train(GetParam(), samples, "{}", 3) == model);
}

TEST_P(OwnMethod, VerifiesStrangersAcrossPoseAndWithinOneFromOneImageEach) {
  const auto verifier = load(train(GetParam(), population(40, {0, 30}), raw));
  EXPECT_LT(eer_of_strangers(*verifier, 0, 30), 0.25);
  EXPECT_LT(eer_of_strangers(*verifier, 0, 0), 0.25);
}

TEST_P(OwnMethod, ScoresAPairAlikeInEitherOrder) {
  const auto verifier = load(train(GetParam(), population(8, {0, 30}), R"({"tune": false})"));
  const double forward = score(*verifier, portrait(900, 0), portrait(901, 30));
  EXPECT_NEAR(score(*verifier, portrait(901, 30), portrait(900, 0)), forward, 1e-3);
}

TEST_P(OwnMethod, TrainsWithoutRegularisationAndOnTheFewestSubjects) {
  for (const char* options : {R"({"alpha": 0, "beta": 0, "calibrate": false})", "{}"}) {
    const auto verifier = load(train(GetParam(), population(4, {0, 30}), options));
    EXPECT_TRUE(std::isfinite(score(*verifier, portrait(900, 0), portrait(901, 30))));
  }
}

TEST_P(OwnMethod, RefusesImagesThatAreAllAlike) {
  std::vector<Image> samples = population(6, {0, 30});
  for (Image& sample : samples) {
    auto chip = std::make_shared<vision::Chip>(*sample.chip);
    std::ranges::fill(chip->grey.pixels.data, 0);
    sample.chip = chip;
  }
  EXPECT_THAT([&] { train(GetParam(), samples); }, fails_with("all alike"));
}

TEST(Training, RankCapsTheTemplate) {
  const auto length = [](const char* method, const char* options) {
    return load(train(method, population(12, {0}), options))->matcher(0, 0)->length();
  };
  EXPECT_EQ(length("patch_whole", R"({"rank": 5, "tune": false, "calibrate": false})"), 2 * 5 + 2);
  EXPECT_EQ(length("dense", R"({"rank": 5, "tune": false, "calibrate": false})"), 2 * 7 * 5 + 2);
}

TEST(Training, ResolvedOptionsKeepWhatWasGivenAndReproduceTheModel) {
  const std::vector<Image> samples = population(10, {0, 30});
  const Bytes model = train("patch_whole", samples, R"({"beta": 0.7})");
  const ModelInfo info = open_model(model).info;
  EXPECT_EQ(info.requested_options, R"({"beta":0.7})");
  EXPECT_EQ(Json::parse(info.options)["beta"], 0.7);
  EXPECT_EQ(score(*load(train("patch_whole", samples, info.options)), samples[0], samples[3]),
            score(*load(model), samples[0], samples[3]));
}

TEST(Training, TuningNormalisesContrastWhereExposureVaries) {
  std::vector<Image> samples = population(40, {0, 30});
  Random random(2);
  for (Image& sample : samples) sample = darkened(sample, random.uniform(0.2, 1));
  const Bytes model = train("patch_whole", samples, R"({"calibrate": false})");
  EXPECT_EQ(Json::parse(open_model(model).info.options)["contrast"], true);
}

TEST(Training, HeldOutScoresComeFromUnseenSubjects) {
  // With names dealt at random, only a model that had seen a pair could tell it from any other.
  std::vector<Image> samples;
  for (int person = 0; person < 20; ++person) {
    samples.insert(samples.end(), {portrait(person, 0), portrait(20 + person, 30)});
    samples.back().subject = portrait(person, 0).subject;
  }
  const Bytes model =
      train("patch_whole", samples, R"({"tune": false, "pairs": [["front", "right30"]]})");
  EXPECT_GT(metrics::eer(metrics::ScoreSet::parse(open_model(model).info.held_out_scores)), 0.35);
}

TEST(Training, MirrorsOnlyWhereEveryViewOfAFitHasAPartner) {
  const auto mirrors = [](const char* method, const std::vector<int>& yaws, int probe_yaw) {
    const auto with = [&](const char* mirror) {
      const std::string options = Options::parse(raw).with("mirror", mirror).dump();
      return score(*load(train(method, population(6, yaws), options)), portrait(900, 0),
                   portrait(900, probe_yaw));
    };
    return with("true") != with("false");
  };
  EXPECT_TRUE(mirrors("llda", {-30, 0, 30}, 30));
  EXPECT_FALSE(mirrors("llda", {0, 30}, 30));
  EXPECT_FALSE(mirrors("llda", {-30, 0, 30, 60}, 30));
  EXPECT_TRUE(mirrors("pca_lm_lda", {-30, 0, 30, 60}, 30));
  EXPECT_FALSE(mirrors("pca_lm_lda", {-30, 0, 30, 60}, 60));
}

TEST(Training, AViewIsComparedWithItselfByOneRuleThatIgnoresTheExposure) {
  const auto same_view = [](const char* method, const char* by_difference, double gain) {
    const std::string options =
        Options::parse(raw)
            .with("same_view_difference", by_difference)
            .with("rank", method == std::string_view("differential_patch") ? "12" : "128")
            .dump();
    const auto verifier = load(train(method, population(6, {0}, 2), options));
    const Image own = darkened(portrait(900, 0), gain);
    return score(*verifier, own, own) - score(*verifier, own, darkened(portrait(901, 0), gain));
  };
  const double expected = same_view("differential_patch", "true", 1);
  EXPECT_GT(expected, 0);
  for (const char* method : {"patch_whole", "joint"}) {
    EXPECT_EQ(same_view(method, "true", 1), expected);
    EXPECT_NEAR(same_view(method, "true", 0.6) / expected, 1, 0.03);
    EXPECT_GT(std::abs(same_view(method, "false", 0.6) / same_view(method, "false", 1) - 1), 0.3);
  }
}

TEST(Training, ThinsOutSomeoneWithFarMorePhotosThanTheOthers) {
  std::vector<Image> samples = population(5, {0});
  for (int copy = 0; copy < 50; ++copy) {
    samples.push_back(samples.front());
    samples.back().fingerprint += std::to_string(copy);
  }
  EXPECT_EQ(open_model(train("pca_lda", samples, raw)).info.images.size(), 4U + 32U);
}

TEST(Training, LeavesOutSamplesWithoutAFace) {
  std::vector<Image> samples = population(5, {0, 30});
  const Bytes model = train("patch_whole", samples, raw);
  samples.push_back({.subject = "faceless", .fingerprint = "0"});
  EXPECT_TRUE(train("patch_whole", samples, raw) == model);
  EXPECT_EQ(open_model(model).info.images.size(), 10U);
}

TEST(Training, CopiesOfOnePhotoAreNoGenuinePair) {
  std::vector<Image> samples = population(6, {0});
  for (const Image& sample : population(6, {0})) {
    samples.push_back(posed(sample, {"copy", vision::Angles{.yaw = 80}}));
  }
  EXPECT_EQ(load(train("patch_whole", samples, raw))->matcher(0, 1), nullptr);
}

TEST(Training, TooFewSubjectsAreRefused) {
  EXPECT_THAT([] { train("patch_whole", population(3, {0, 30}, 2)); },
              fails_with("at least 4 in one pose, and got 3"));
  EXPECT_THAT([] { train("patch_whole", {}); }, fails_with("too few subjects"));
}

TEST(Training, BadOptionsAreNamed) {
  const auto refusal = [](const char* options, const char* message) {
    EXPECT_THAT([&] { check_request({"patch_whole", Options::parse(options)}); },
                fails_with(message));
  };
  refusal(R"({"bta": 1})", "unknown option 'bta'");
  refusal(R"({"beta": -1})", "'beta' is -1");
  refusal(R"({"points": 4})", "2, 3 or 5");
  refusal(R"({"patch_sizes": [16, 16]})", "distinct whole numbers");
  refusal(R"({"patch_sizes": [65]})", "to 64");
  refusal(R"({"pairs": ["front", "left"]})", "pose names");
  EXPECT_THAT([] { check_request({"patchwhole"}); }, fails_with("unknown method 'patchwhole'"));
}

TEST(Training, StopsWhenAsked) {
  const std::vector<Image> samples = population(20, {0, 30});
  Job job(2, [] { return true; });
  EXPECT_THROW(Trainer(find_method("patch_whole"), {"patch_whole"}).train(samples, job),
               Interrupted);
}

TEST(Views, AreFoundByNameAndThenByAngle) {
  const auto verifier = load(train("patch_whole", population(5, {0, 30}), raw));
  EXPECT_EQ(verifier->view_of({"right30"}), 1);
  EXPECT_EQ(verifier->view_of({"right30", vision::Angles{.yaw = -20}}), 0);
  EXPECT_EQ(verifier->view_of({"", vision::Angles{.yaw = 60}}), 1);
  EXPECT_EQ(verifier->view_of({"", vision::Angles{.yaw = 61}}), std::nullopt);
  EXPECT_EQ(verifier->view_of({"unknown"}), std::nullopt);
}

TEST(Views, ThatAreOnlyNamedGetAnglesFromTheirShape) {
  std::vector<Image> samples = population(6, {-45, 0});
  for (Image& sample : samples) sample = posed(sample, {sample.pose.name});
  const auto verifier = load(train("patch_whole", samples, raw));
  EXPECT_NEAR(verifier->views()[0].angles->yaw, 0, 8);
  EXPECT_NEAR(verifier->views()[1].angles->yaw, -45, 12);
}

TEST(Views, ThatAreOnlyNamedGetTheirPitchToo) {
  std::vector<Image> samples;
  for (int person = 0; person < 6; ++person) {
    samples.push_back(posed(portrait(person, 0, 0, -25), {"down"}));
    samples.push_back(posed(portrait(person, 0, 0, 25), {"up"}));
  }
  const auto verifier = load(train("lut3d", samples, raw));
  // A short nose looks like a raised head, which shifts both estimates alike.
  EXPECT_LT(verifier->views()[0].angles->pitch, -10);
  EXPECT_NEAR(verifier->views()[1].angles->pitch - verifier->views()[0].angles->pitch, 50, 15);
}

TEST(Views, AreFormedFromAnglesWherePosesHaveNoNames) {
  std::vector<Image> samples = population(6, {0, 30});
  Random random(3);
  for (Image& sample : samples) {
    const double yaw = sample.pose.angles->yaw + random.uniform(-8, 8);
    sample = posed(sample, {"", vision::Angles{.yaw = yaw}});
  }
  const auto verifier = load(train("patch_whole", samples, raw));
  ASSERT_EQ(verifier->views().size(), 2U);
  EXPECT_NE(verifier->matcher(0, 1), verifier->matcher(0, 0));
}

TEST(Pairs, OnlyThoseAskedForAreTrainedAndNearOnesFallBack) {
  const auto verifier = load(train("patch_whole", population(5, {0, 30, 75}),
                                   R"({"calibrate": false, "pairs": [["front", "right75"]]})"));
  ASSERT_NE(verifier->matcher(0, 2), nullptr);
  EXPECT_EQ(verifier->matcher(1, 2), verifier->matcher(0, 2));
  EXPECT_EQ(verifier->matcher(0, 1), nullptr);
}

TEST(Pairs, ThatNoSubjectsShareAreRefused) {
  std::vector<Image> samples = population(5, {0});
  for (int person = 5; person < 10; ++person) samples.push_back(portrait(person, 75));
  EXPECT_THAT([&] { train("patch_whole", samples, R"({"pairs": [["front", "right75"]]})"); },
              fails_with("poses that at least 4 subjects share"));
}

}  // namespace
}  // namespace face::methods
