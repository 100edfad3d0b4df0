// What is known of one face, in plain types that every layer may include.
//
// Pixel (0, 0) is the centre of the upright photo's top-left pixel. `left_eye` is the eye on the
// image's left. Angles are degrees: positive yaw points the nose to the image's right, positive
// pitch looks up.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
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
struct Region {
  Pixels pixels;
  Point origin;
  double scale = 1;
};

// Either is empty unless a model reads it: crops are grey, and networks see colour.
struct Chip {
  Region grey;
  Region colour;
};

// What has been computed from a face's pixels and is worth keeping, such as a network's vector.
// Every copy of an image shares them, on any thread.
struct Measurements {
  std::mutex mutex;
  std::map<uint64_t, std::vector<float>> by_key;
};

// One face, from the file that it is read from to the templates that are made of it.
struct Image {
  int64_t id = 0;       // 0 until it is stored
  std::string name;     // empty: it is made from the subject and the content
  std::string subject;  // empty if not yet known
  Pose pose;
  Landmarks landmarks;
  std::vector<float> vector;  // an embedding computed elsewhere, alone or beside a photo

  std::string fingerprint;  // of the photo, or else of the vector
  bool has_photo = false;
  bool pose_is_given = false;
  std::optional<Angles> estimated_angles;
  std::shared_ptr<const Chip> chip;  // once the photo is decoded, if the face can be registered
  std::shared_ptr<Measurements> measurements;                            // null if none are kept
  std::map<std::string, std::vector<float>, std::less<>> named_vectors;  // by source
};

// Empty if it has none from that source. Image::vector is from the source without a name.
inline const std::vector<float>& vector_from(const Image& image, std::string_view source) {
  static const std::vector<float> none;
  if (source.empty()) return image.vector;
  const auto found = image.named_vectors.find(source);
  return found != image.named_vectors.end() ? found->second : none;
}

inline bool is_measured(const Image& image, uint64_t key) {
  if (!image.measurements) return false;
  const std::lock_guard lock(image.measurements->mutex);
  return image.measurements->by_key.contains(key);
}

// The image's measurement of that key, which compute() gives the first time.
template <typename Compute>
std::vector<float> measure(const Image& image, uint64_t key, Compute compute) {
  if (!image.measurements) return compute();
  auto& [mutex, by_key] = *image.measurements;
  const std::lock_guard lock(mutex);
  const auto found = by_key.find(key);
  return found != by_key.end() ? found->second : by_key.emplace(key, compute()).first->second;
}

// Whether these are enough to register a face. A photo without them needs the detector.
inline bool has_face(const Landmarks& landmarks) {
  return landmarks.contains("left_eye") && landmarks.contains("right_eye") &&
         landmarks.contains("nose_tip");
}

}  // namespace face::vision
