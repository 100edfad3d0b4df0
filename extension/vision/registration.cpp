#include "vision/registration.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <opencv2/core.hpp>

#include "kernels/resample.h"
#include "vision/head.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

constexpr size_t required_points = 3;
constexpr double radians_per_degree = std::numbers::pi / 180;

// An average nose tip, from between the eyes, in units of the distance between them.
constexpr double nose_drop = 0.58;
constexpr double nose_depth = 0.42;

// Past this yaw the far eye is hidden, and the two are too close to fix a size and a roll.
constexpr double widest_yaw_for_eyes = 60;

Complex between_eyes(const Shape& shape) { return (shape[0] + shape[1]) / 2.0; }

Similarity fit_first(size_t points, const Shape& from, const Shape& to) {
  return fit_similarity(std::span(from).first(points), std::span(to).first(points));
}

// Of the eyes and the nose tip about their centre.
double spread(const Shape& shape) {
  double squares = 0;
  for (size_t i = 0; i < required_points; ++i) squares += std::norm(shape[i] - centre_of(shape));
  return std::sqrt(squares);
}

Complex direction(Complex z) { return std::polar(1.0, std::arg(z)); }

// The eyes and nose of an average head with an eye distance of 1.
Shape average_head(const Angles& angles) {
  const double yaw = angles.yaw * radians_per_degree;
  const double pitch = angles.pitch * radians_per_degree;
  const double forward = nose_drop * std::sin(pitch) + nose_depth * std::cos(pitch);
  const double down = nose_drop * std::cos(pitch) - nose_depth * std::sin(pitch);
  return {-std::cos(yaw) / 2, std::cos(yaw) / 2, {forward * std::sin(yaw), down}};
}

// The chip's pixels that a crop reads, and `margin` more; beyond the chip, its nearest edge.
cv::Rect footprint(const Pixels& grey, const cv::Matx23d& to_chip, const Frame& frame,
                   double margin) {
  const auto along = [&](int axis, double size) {
    const double across = to_chip(axis, 0) * frame.width / 2;
    const double down = to_chip(axis, 1) * frame.height / 2;
    const double middle = to_chip(axis, 2) + across + down;
    const double reach = std::abs(across) + std::abs(down) + margin;
    const auto inside = [&](double at) { return cvRound(std::fmin(std::fmax(at, 0), size - 1)); };
    return cv::Range(inside(middle - reach), inside(middle + reach) + 1);
  };
  const cv::Range x = along(0, grey.width);
  const cv::Range y = along(1, grey.height);
  return {x.start, y.start, x.size(), y.size()};
}

// First blurs away what a crop, whose pixels are `step` of the chip's apart, cannot hold.
void draw_crop(const Pixels& grey, cv::Matx23d to_chip, double step, const Frame& frame,
               float* target) {
  const double sigma = std::clamp(0.35 * step, 0.3, 8.0);
  const cv::Rect region = footprint(grey, to_chip, frame, 4 * sigma + 3);
  const cv::Mat part = as_mat(grey)(region);
  to_chip(0, 2) -= region.x;
  to_chip(1, 2) -= region.y;
  kernels::warp({part.data, part.cols, part.rows, part.step}, sigma, std::to_array(to_chip.val),
                {target, frame.width, frame.height, size_t(frame.width)});
}

std::vector<int> pixels_outside(const Pixels& grey, const cv::Matx23d& to_chip,
                                const Frame& frame) {
  const cv::Rect2d chip(-1, -1, grey.width + 1, grey.height + 1);
  const auto is_inside = [&](int x, int y) {
    return chip.contains(cv::Point2d(to_chip * cv::Vec3d(x, y, 1)));
  };
  const int right = frame.width - 1;
  const int bottom = frame.height - 1;
  std::vector<int> outside;
  if (is_inside(0, 0) && is_inside(right, 0) && is_inside(0, bottom) && is_inside(right, bottom))
    return outside;
  for (int i = 0; i < frame.width * frame.height; ++i) {
    if (!is_inside(i % frame.width, i / frame.width)) outside.push_back(i);
  }
  return outside;
}

}  // namespace

Shape shape_of(const Landmarks& landmarks) {
  Shape shape;
  for (const std::string_view name : standard_landmarks) {
    const auto found = landmarks.find(name);
    if (found == landmarks.end() || !std::isfinite(found->second.x + found->second.y)) break;
    shape.emplace_back(found->second.x, found->second.y);
  }
  if (shape.size() < required_points) return {};
  if (shape.size() < standard_landmarks.size()) shape.resize(required_points);
  return shape;
}

double face_size(const Shape& shape) {
  return std::max(std::abs(shape[1] - shape[0]),
                  std::abs(shape[2] - between_eyes(shape)) / std::hypot(nose_drop, nose_depth));
}

Complex centre_of(const Shape& shape) { return centroid(std::span(shape).first(required_points)); }

Shape mirrored(Shape shape) {
  for (Complex& point : shape) point = -std::conj(point);
  std::swap(shape[0], shape[1]);
  if (shape.size() > required_points) std::swap(shape[3], shape[4]);
  return shape;
}

Shape mean_shape(std::span<const Shape> shapes) {
  Shape mean(standard_landmarks.size());
  std::vector<double> counts(mean.size());
  Complex mean_roll;
  for (const Shape& shape : shapes) {
    const Complex roll = direction(fit_first(required_points, shapes.front(), shape).factor);
    mean_roll += roll;
    for (size_t i = 0; i < shape.size(); ++i) {
      mean[i] += (shape[i] - centre_of(shape)) / (spread(shape) * roll);
      ++counts[i];
    }
  }
  if (counts.back() == 0) mean.resize(required_points);
  // Photos are upright on average, which says more than the line between a profile's eyes.
  for (size_t i = 0; i < mean.size(); ++i) mean[i] *= direction(mean_roll) / counts[i];
  return mean;
}

Angles angles_of(const Shape& shape) {
  Landmarks landmarks;
  for (size_t i = 0; i < shape.size(); ++i) {
    landmarks.emplace(standard_landmarks[i], to_point(100.0 * shape[i] / face_size(shape)));
  }
  return estimate_pose(landmarks).value_or(HeadPose{}).angles;
}

Frame make_frame(const CropLayout& layout, const Shape& mean, const Angles& angles, int points) {
  const double scale =
      layout.eye_distance * layout.width * spread(average_head(angles)) / spread(mean);
  const double turn = layout.turn * std::clamp(angles.yaw / 90, -1.0, 1.0);
  const Complex eyes((layout.width - 1) / 2.0 + turn * layout.width,
                     layout.eye_height * layout.height);
  Frame frame{.width = layout.width, .height = layout.height, .points = points};
  for (const Complex point : mean) {
    frame.anchors.push_back(eyes + scale * (point - between_eyes(mean)));
  }
  if (points == 2 && std::abs(angles.yaw) > widest_yaw_for_eyes) frame.points = required_points;
  return frame;
}

bool is_valid(const Frame& frame) {
  constexpr double farthest = 1e12;
  const size_t count = frame.anchors.size();
  return (count == required_points || count == standard_landmarks.size()) && frame.points >= 2 &&
         std::ranges::all_of(frame.anchors, [](Complex at) { return std::abs(at) < farthest; }) &&
         spread(frame.anchors) >= 1;
}

Crop register_face(const Chip& chip, const Shape& shape, const Frame& frame, bool mirror) {
  Shape source = shape;
  for (Complex& point : source) {
    point = (point - Complex(chip.grey.origin.x, chip.grey.origin.y)) * chip.grey.scale;
  }
  if (mirror) source = mirrored(source);

  // Least squares in the crop, inverted: a crop's point p is at step * p + start in the chip.
  const size_t points = std::min({source.size(), frame.anchors.size(), size_t(frame.points)});
  Complex step = 1.0 / fit_first(points, source, frame.anchors).factor;
  // Points that fix no size, such as eyes that coincide, leave the face upright.
  if (!std::isnormal(std::abs(step))) step = spread(source) / spread(frame.anchors);
  const Complex start = centroid(std::span(source).first(points)) -
                        step * centroid(std::span(frame.anchors).first(points));

  const double flip = mirror ? -1 : 1;
  const cv::Matx23d to_chip(flip * step.real(), -flip * step.imag(), flip * start.real(),
                            step.imag(), step.real(), start.imag());
  Crop crop{frame.width, frame.height, std::vector<float>(size_t(frame.width) * frame.height)};
  draw_crop(chip.grey.pixels, to_chip, std::abs(step), frame, crop.pixels.data());
  crop.outside = pixels_outside(chip.grey.pixels, to_chip, frame);
  return crop;
}

Pixels to_pixels(const Crop& crop) {
  Pixels pixels = black_pixels(crop.width, crop.height, 1);
  std::ranges::transform(crop.pixels, pixels.data.begin(),
                         [](float level) { return cv::saturate_cast<uint8_t>(255 * level); });
  return pixels;
}

}  // namespace face::vision
