// Chips, registration and features, on drawn images whose answers are known.
#include "vision/registration.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "tests/testing.h"
#include "vision/chip.h"
#include "vision/decode.h"
#include "vision/features.h"

namespace face::vision {
namespace {

constexpr CropLayout layout{.width = 64, .height = 72, .eye_distance = 0.5, .eye_height = 0.3};

Shape upright() { return {{-0.5, 0}, {0.5, 0}, {0, 0.58}}; }

struct Drawing {
  Bytes file;
  Landmarks landmarks;
};

// Black, but for a soft spot on the left eye.
Drawing draw(const Similarity& placement) {
  constexpr int side = 500;
  Drawing drawing;
  for (size_t i = 0; i < upright().size(); ++i) {
    drawing.landmarks.emplace(standard_landmarks[i], to_point(placement(upright()[i])));
  }
  Pixels photo{side, side};
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double away = std::norm((Complex(x, y) - placement(upright()[0])) / placement.factor);
      photo.data.push_back(static_cast<uint8_t>(255 * std::exp(-100 * away)));
    }
  }
  drawing.file = encode_png(photo);
  return drawing;
}

Complex centre_of_light(const Crop& crop) {
  Complex sum;
  for (int y = 0; y < crop.height; ++y) {
    for (int x = 0; x < crop.width; ++x)
      sum += Complex(x, y) * double{crop.pixels[y * crop.width + x]};
  }
  return sum / std::ranges::fold_left(crop.pixels, 0.0, std::plus());
}

TEST(Registration, PutsALandmarkOnItsAnchorAtAnySizeAndRoll) {
  const Frame frame = make_frame(layout, upright(), {}, 3);
  EXPECT_NEAR(std::abs(frame.anchors[1] - frame.anchors[0]), 32, 1e-9);
  for (const double size : {20.0, 47.0, 96.0, 171.0}) {
    const Drawing drawing = draw({std::polar(size, size), {240.3, 251.7}});
    const Chip chip = *cut_chip(drawing.file, drawing.landmarks, {.grey = true});
    for (const bool mirror : {false, true}) {
      const Crop crop = register_face(chip, shape_of(drawing.landmarks), frame, mirror);
      EXPECT_LT(std::abs(centre_of_light(crop) - frame.anchors[mirror ? 1 : 0]), 0.1) << size;
    }
  }
}

TEST(Registration, MeanShapeIgnoresPlaceSizeAndRoll) {
  std::vector<Shape> shapes = {upright(), upright()};
  for (Complex& point : shapes[0]) point = Similarity{std::polar(30.0, 0.7), {5, 9}}(point);
  for (Complex& point : shapes[1]) point = Similarity{std::polar(200.0, -0.7), {-50, 0}}(point);
  const Shape mean = mean_shape(shapes);
  EXPECT_LT(std::abs((mean[2] - mean[0]) / std::abs(mean[1] - mean[0]) - Complex(0.5, 0.58)), 1e-9);
}

TEST(Registration, AProfileIsNeverFittedByItsEyesAlone) {
  EXPECT_EQ(make_frame(layout, upright(), {.yaw = 45}, 2).points, 2);
  EXPECT_EQ(make_frame(layout, upright(), {.yaw = -90}, 2).points, 3);
}

TEST(Chip, NeedsThreeDistinctPointsInsideThePhoto) {
  const Drawing drawing = draw({60, {250, 250}});
  const auto cut_with_nose = [&](std::optional<Point> nose) {
    Landmarks landmarks = drawing.landmarks;
    landmarks.erase("nose_tip");
    if (nose) landmarks["nose_tip"] = *nose;
    return cut_chip(drawing.file, landmarks, {.grey = true}) != nullptr;
  };
  EXPECT_TRUE(cut_with_nose(Point{250, 290}));
  EXPECT_FALSE(cut_with_nose(std::nullopt));
  EXPECT_FALSE(cut_with_nose(Point{250, 250}));
  EXPECT_FALSE(cut_with_nose(Point{250, 500}));
  EXPECT_FALSE(cut_with_nose(Point{250, std::nan("")}));
}

TEST(Chip, IsSmallAndTheSameWithColour) {
  const Drawing drawing = draw({100, {250, 250}});
  const Chip chip = *cut_chip(drawing.file, drawing.landmarks, {true, true});
  EXPECT_LT(chip.grey.pixels.width, 230);
  EXPECT_EQ(chip.colour.pixels.data.size(), 3 * chip.grey.pixels.data.size());
  EXPECT_EQ(cut_chip(drawing.file, drawing.landmarks, {.grey = true})->grey.pixels.data,
            chip.grey.pixels.data);
}

TEST(Features, ShiftMovesHalfWayRound) {
  EXPECT_THAT(shift_circularly({4, 2, {0, 1, 2, 3, 4, 5, 6, 7}}).pixels,
              ::testing::ElementsAre(6, 7, 4, 5, 2, 3, 0, 1));
}

TEST(Features, ContrastForgetsGainAndOffsetAndSurvivesABlankCrop) {
  EXPECT_THAT(normalise_contrast({2, 1, {0.1F, 0.15F}}).pixels,
              ::testing::Pointwise(::testing::FloatNear(1e-5), {0.3F, 0.7F}));
  EXPECT_THAT(normalise_contrast({2, 1, {0.25F, 0.25F}}).pixels,
              ::testing::Each(::testing::FloatNear(0.5, 1e-4)));
}

TEST(Features, ARampFillsOneOrientation) {
  Crop ramp{16, 16};
  for (int y = 0; y < ramp.height; ++y) ramp.pixels.insert(ramp.pixels.end(), 16, y / 16.0F);
  const std::vector<float> maps = orientation_maps(ramp);
  ASSERT_EQ(maps.size(), 4U * 4 * orientation_bins);
  for (size_t i = 0; i < maps.size(); ++i) {
    const bool downwards = i % orientation_bins == orientation_bins / 4;
    EXPECT_NEAR(maps[i], downwards ? 1 : 0, 0.1) << i;
  }
}

}  // namespace
}  // namespace face::vision
