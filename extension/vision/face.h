// What is known of one face, in plain types that every layer may include.
//
// Pixel (0, 0) is the centre of the upright photo's top-left pixel. `left_eye` is the eye on the
// image's left. Angles are degrees: positive yaw points the nose to the image's right, positive
// pitch looks up.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace face::vision {

struct Point {
  double x = 0;
  double y = 0;
};

using Landmarks = std::map<std::string, Point, std::less<>>;

// The points that registration uses. It needs the first three; other names are only stored.
inline constexpr std::array<std::string_view, 5> standard_landmarks = {
    "left_eye", "right_eye", "nose_tip", "left_mouth", "right_mouth"};

struct Angles {
  double yaw = 0;
  double pitch = 0;
};

struct Pose {
  std::string name;              // empty for a photo that is not stored
  std::optional<Angles> angles;  // absent for a pose that is only named
};

// Eight-bit pixels, row by row, without padding: grey, or blue, green, red.
struct Pixels {
  int width = 0;
  int height = 0;
  int channels = 1;
  std::vector<uint8_t> data;
};

// The part of a photo around its face, shrunk to what registration needs, so that thousands fit in
// memory whatever the photos' size. A photo's point p is at (p - origin) * scale.
struct Chip {
  Pixels grey;
  Pixels colour;  // the same region; empty unless a model runs a network
  Point origin;
  double scale = 1;
};

// What a verifier reads: a photo's chip, landmarks and pose, or a vector computed elsewhere.
struct Face {
  Pose pose;
  Landmarks landmarks;
  std::optional<Chip> chip;  // absent if there is no photo, or its landmarks cannot be registered
  std::vector<float> vector;
};

}  // namespace face::vision
