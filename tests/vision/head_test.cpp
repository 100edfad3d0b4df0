// The generic head's pose and missing points, on landmarks constructed from it and on rendered
// heads.
#include "vision/head.h"

#include "tests/testing.h"
#include "vision/render/synthetic.h"
#include "vision/similarity.h"

namespace face::vision {
namespace {

Landmarks eyes() { return {{"left_eye", {100, 100}}, {"right_eye", {160, 100}}}; }

Landmarks head_at(const Angles& angles) {
  Landmarks landmarks = eyes();
  landmarks.merge(missing_landmarks(landmarks, angles));
  return landmarks;
}

TEST(Head, PointsItsNoseAsTheConventionsSay) {
  const Point ahead = head_at({}).at("nose_tip");
  EXPECT_NEAR(ahead.x, 130, 1e-9);
  EXPECT_GT(ahead.y, 100);
  EXPECT_GT(head_at({.yaw = 30}).at("nose_tip").x, ahead.x);
  EXPECT_LT(head_at({.pitch = 30}).at("nose_tip").y, ahead.y);
}

TEST(Head, RecoversItsOwnPoseAtAnyRoll) {
  for (const Angles angles : {Angles{0, 0}, {-60, 0}, {35, 20}, {-15, -25}}) {
    for (const double roll : {0.0, 0.4, -2.0}) {
      Landmarks landmarks = head_at(angles);
      const Similarity turn{std::polar(3.0, roll), {5, -7}};
      for (auto& [name, point] : landmarks) point = to_point(turn(to_complex(point)));
      const HeadPose pose = estimate_pose(landmarks).value();
      EXPECT_NEAR(pose.angles.yaw, angles.yaw, 3);
      EXPECT_NEAR(pose.angles.pitch, angles.pitch, 4);
      EXPECT_NEAR(pose.roll, roll * 57.3, 4);
    }
  }
}

TEST(Head, FindsTheYawOfRenderedHeadsFromFivePointsOrThree) {
  for (const double yaw : {-90, -45, 0, 20, 60, 90}) {
    Landmarks landmarks = render_synthetic(1, {.yaw = yaw}, 1).landmarks;
    EXPECT_NEAR(estimate_pose(landmarks).value().angles.yaw, yaw, 10);
    landmarks.erase("left_mouth");
    landmarks.erase("right_mouth");
    EXPECT_NEAR(estimate_pose(landmarks).value().angles.yaw, yaw, 10);
  }
}

TEST(Head, GivesNothingWhereThePointsDoNotDecide) {
  const Landmarks one_place = {{"left_eye", {1, 1}}, {"right_eye", {1, 1}}, {"nose_tip", {1, 1}}};
  EXPECT_FALSE(estimate_pose(eyes()));
  EXPECT_FALSE(estimate_pose(one_place));
  EXPECT_TRUE(missing_landmarks(one_place, {}).empty());
  EXPECT_TRUE(missing_landmarks(eyes(), {.yaw = 90}).empty());
}

}  // namespace
}  // namespace face::vision
