#include <cmath>

#include "tests/testing.h"
#include "vision/render/head.h"
#include "vision/render/synthetic.h"

namespace face::vision {
namespace {

TEST(Rasterise, KeepsTheNearestTriangleWhateverTheirOrder) {
  const std::vector<Position> corners{{-1, -1, 0},   {20, -1, 0}, {-1, 20, 0},
                                      {0.5, 0.5, 1}, {0.5, 4, 1}, {4, 0.5, 8}};
  const Triangle far{0, 1, 2};
  const Triangle near{3, 4, 5};
  for (const auto& triangles : {std::vector{far, near}, std::vector{near, far}}) {
    const auto fragments = rasterise(corners, triangles, 12, 12);
    EXPECT_TRUE(fragments[1 * 12 + 2].blend(corners).isApprox(Position(2, 1, 4)));
    EXPECT_EQ(*fragments[5 * 12 + 5].triangle, far);
    EXPECT_EQ(fragments[11 * 12 + 11].triangle, nullptr);
  }
}

TEST(Rasterise, IgnoresTrianglesWithoutAreaAndClipsHugeOnes) {
  const std::vector<Position> corners{{0, 0, 9},         {1, 1, 9},        {2, 2, 9},
                                      {-1e30, -1e30, 0}, {1e30, -1e30, 0}, {0, 1e30, 0}};
  const std::vector<Triangle> triangles{{0, 1, 2}, {3, 4, 5}};
  for (const Fragment& fragment : rasterise(corners, triangles, 3, 3)) {
    EXPECT_EQ(fragment.triangle, &triangles[1]);
  }
}

TEST(Camera, PositiveYawLooksRightAndPositivePitchLooksUp) {
  const Position nose(0, 0, 2);
  EXPECT_TRUE(Camera({30, 0}).project(nose).isApprox(Position(1, 0, std::sqrt(3))));
  EXPECT_TRUE(Camera({0, 30}).project(nose).isApprox(Position(0, -1, std::sqrt(3))));
}

TEST(Head, LandmarksLieOnTheSurface) {
  constexpr int side = 301;
  const Mesh head = build_head();
  const Camera camera({}, 0, 1, {150, 150});
  const auto fragments = rasterise(camera.project(head.vertices), head.triangles, side, side);
  for (const std::string_view name : standard_landmarks) {
    const Point point = camera.landmarks(head).find(name)->second;
    const Fragment& seen = fragments[std::lround(point.y) * side + std::lround(point.x)];
    EXPECT_LT((seen.blend(head.vertices) - head.landmarks.find(name)->second).norm(), 1.5) << name;
  }
}

TEST(Synthetic, DependsOnEveryArgumentAndNothingElse) {
  const auto pixels = [](uint64_t person, double yaw, uint64_t shot) {
    return render_synthetic(person, {yaw, 0}, shot).photo.data;
  };
  EXPECT_EQ(pixels(1, 30, 2), pixels(1, 30, 2));
  EXPECT_NE(pixels(1, 30, 2), pixels(3, 30, 2));
  EXPECT_NE(pixels(1, 30, 2), pixels(1, 0, 2));
  EXPECT_NE(pixels(1, 30, 2), pixels(1, 30, 3));
}

TEST(Synthetic, EyeLandmarksFallOnThePupils) {
  for (uint64_t person = 0; person < 10; ++person) {
    const auto [photo, landmarks] = render_synthetic(person, {}, 0);
    for (const char* name : {"left_eye", "right_eye"}) {
      const Point eye = landmarks.at(name);
      const auto red = photo.data[(std::lround(eye.y) * photo.width + std::lround(eye.x)) * 3 + 2];
      EXPECT_LT(red, 30) << person << name;
    }
  }
}

}  // namespace
}  // namespace face::vision
