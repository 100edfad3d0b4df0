// How given points and detected faces combine, with a detector that reports what it is told to.
#include "vision/analyse.h"

#include "tests/testing.h"
#include "vision/decode.h"
#include "vision/head.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

using ::testing::ElementsAre;
using testing::fails_with;
using ::testing::Key;

class ScriptedDetector : public Detector {
 public:
  explicit ScriptedDetector(std::vector<Detection> faces) : faces_(std::move(faces)) {}
  std::string_view name() const override { return "scripted"; }
  bool sees_nose() const override { return true; }
  std::vector<Detection> detect(Photo& /*photo*/) const override { return faces_; }
  std::vector<Detection> detect_prominent(Photo& photo) const override { return detect(photo); }

 private:
  std::vector<Detection> faces_;
};

Landmarks eyes_at(double x, double size) {
  return {{"left_eye", {x + 0.3 * size, 0.4 * size}}, {"right_eye", {x + 0.7 * size, 0.4 * size}}};
}

// Its yaw is its x, which tells the faces apart.
Detection face_at(double x, double size) {
  Landmarks landmarks = eyes_at(x, size);
  landmarks.merge(missing_landmarks(landmarks, {}));
  return {.x = x, .width = size, .height = size, .landmarks = landmarks, .angles = {.yaw = x}};
}

Analysis analysed(const Given& given, std::vector<Detection> faces) {
  return analyse(encode_png(black_pixels(120, 50, 1)), given, ScriptedDetector(std::move(faces)));
}

TEST(Analyse, TakesAFaceThatIsMuchTheLargest) {
  const Analysis analysis = analysed({}, {face_at(10, 40), face_at(70, 20)});
  EXPECT_EQ(analysis.width, 120);
  EXPECT_EQ(analysis.found.size(), 5);
  EXPECT_EQ(analysis.source, "scripted");
  EXPECT_EQ(analysis.angles.value().yaw, 10);
}

TEST(Analyse, NeedsAChoiceBetweenSimilarFaces) {
  const std::vector faces = {face_at(10, 40), face_at(70, 30)};
  EXPECT_THROW(analysed({}, faces), SeveralFaces);
  EXPECT_EQ(analysed({.face = 2}, faces).angles.value().yaw, 70);
  EXPECT_THAT([&] { analysed({.face = 3}, faces); }, fails_with("expected 1 to 2"));
}

TEST(Analyse, GivenPointsChooseTheFaceAndStand) {
  const Analysis analysis =
      analysed({.landmarks = eyes_at(71, 30)}, {face_at(10, 40), face_at(70, 30)});
  EXPECT_THAT(analysis.found, ElementsAre(Key("left_mouth"), Key("nose_tip"), Key("right_mouth")));
  EXPECT_NEAR(analysis.found.at("nose_tip").x, 85, 1e-9);
}

TEST(Analyse, CompletesTheNoseWhereNoFaceIsFoundAtTheEyes) {
  const Analysis analysis = analysed({.landmarks = eyes_at(70, 30)}, {face_at(10, 40)});
  EXPECT_EQ(analysis.source, "completed");
  EXPECT_NEAR(analysis.found.at("nose_tip").x, 85, 1e-9);
  const Given turned{.landmarks = eyes_at(70, 30), .angles = Angles{.yaw = 40}};
  EXPECT_GT(analysed(turned, {}).found.at("nose_tip").x, 88);
}

TEST(Analyse, OnlyEstimatesThePoseOfSufficientPoints) {
  Landmarks landmarks = eyes_at(10, 40);
  landmarks["nose_tip"] = missing_landmarks(landmarks, {.yaw = -30}).at("nose_tip");
  const Analysis analysis = analysed({.landmarks = landmarks}, {face_at(10, 40)});
  EXPECT_TRUE(analysis.found.empty());
  EXPECT_NEAR(analysis.angles.value().yaw, -30, 1);
}

TEST(Analyse, InventsNoFace) {
  const Analysis analysis = analysed({}, {});
  EXPECT_TRUE(analysis.found.empty());
  EXPECT_FALSE(analysis.angles);
}

}  // namespace
}  // namespace face::vision
