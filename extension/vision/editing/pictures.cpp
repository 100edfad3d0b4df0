#include "vision/editing/pictures.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>
#include <stb_image_write.h>

#include "support/error.h"
#include "vision/mat.h"
#include "vision/photo.h"

namespace face::vision {
namespace {

// In sides of the box.
constexpr double thumbnail_reach = 1.4;
constexpr double head_reach = 1.7;  // hair and ears tell who someone is, too
constexpr double kept_reach = 1.2;  // all that a recogniser looks at

constexpr int thumbnail_quality = 80;
constexpr int photo_quality = 94;

Bytes encode_jpeg(Pixels colour, int quality) {
  on_this_thread([&] { cv::cvtColor(as_mat(colour), as_mat(colour), cv::COLOR_BGR2RGB); });
  Bytes file;
  const auto append = [](void* to, void* data, int size) {
    Bytes& bytes = *static_cast<Bytes*>(to);
    bytes.insert(bytes.end(), static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + size);
  };
  if (stbi_write_jpg_to_func(append, &file, colour.width, colour.height, 3, colour.data.data(),
                             quality) == 0) {
    throw Error("cannot write a {} x {} JPEG", colour.width, colour.height);
  }
  return file;
}

// Square, since the box of a turned or tilted face is narrower than the head.
cv::Rect square_around(const FaceBox& box, double reach, cv::Size photo) {
  const double side = reach * std::max(box.width, box.height);
  const cv::Rect2d square(box.centre().x - side / 2, box.centre().y - side / 2, side, side);
  return cv::Rect(square & cv::Rect2d({}, photo)) & cv::Rect({}, photo);
}

// A lossless copy of a lossy photo would be many times its size.
bool suits_jpeg(ByteView file, const Pixels& pixels) {
  constexpr int longest_side = 65'500;
  const std::string_view start = text_of(file);
  const bool is_lossy = start.starts_with("\xFF\xD8") || start.starts_with("RIFF") ||
                        (start.size() > 8 && start.substr(4, 4) == "ftyp");
  return is_lossy && std::max(pixels.width, pixels.height) <= longest_side;
}

}  // namespace

std::optional<FaceBox> FaceBox::around(const Landmarks& landmarks) {
  if (!has_face(landmarks)) return std::nullopt;
  std::vector<Complex> points;
  for (const auto& [name, point] : landmarks) points.push_back(to_complex(point));
  const Complex middle = centroid(points);
  double radius = 0;
  for (const Complex point : points) radius = std::max(radius, std::abs(point - middle));
  const double height = radius * (points.size() == standard_landmarks.size() ? 4.2 : 5.4);
  const double width = 0.8 * height;
  return FaceBox{middle.real() - width / 2, middle.imag() - height / 2, width, height};
}

bool FaceBox::is_same_face(const FaceBox& other) const {
  return std::abs(to_complex(centre()) - to_complex(other.centre())) <
         0.4 * std::min(height, other.height);
}

std::vector<Bytes> thumbnails(ByteView file, std::span<const std::optional<FaceBox>> faces,
                              int side) {
  Photo photo(file);
  const cv::Size2d size = photo.size();
  std::vector<Bytes> pictures;
  for (const std::optional<FaceBox>& face : faces) {
    const FaceBox box = face.value_or(FaceBox{0, 0, size.width, size.height});
    const double step =
        (face ? thumbnail_reach : 1) * std::max({box.width, box.height, 1.0}) / side;
    Pixels picture = black_pixels(side, side, 3);
    photo.draw({step, to_complex(box.centre()) - Complex(1, 1) * (step * (side - 1) / 2)},
               as_mat(picture));
    pictures.push_back(encode_jpeg(std::move(picture), thumbnail_quality));
  }
  return pictures;
}

Bytes blank_faces(ByteView file, std::span<const FaceBox> erased, std::span<const FaceBox> kept) {
  Pixels pixels = decode(file, Channels::colour);
  const cv::Size size(pixels.width, pixels.height);
  const cv::Mat mask = cv::Mat::zeros(size, CV_8U);
  for (const FaceBox& box : erased) mask(square_around(box, head_reach, size)).setTo(1);
  for (const FaceBox& box : kept) mask(square_around(box, kept_reach, size)).setTo(0);
  for (const FaceBox& box : erased) {
    mask(cv::Rect(cv::Rect2d(box.x, box.y, box.width, box.height)) & cv::Rect({}, size)).setTo(1);
  }
  as_mat(pixels).setTo(cv::Scalar::all(128), mask);
  if (suits_jpeg(file, pixels)) return encode_jpeg(std::move(pixels), photo_quality);
  return encode_png(pixels);
}

}  // namespace face::vision
