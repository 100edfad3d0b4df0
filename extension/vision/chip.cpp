#include "vision/chip.h"

#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

#include "kernels/resample.h"
#include "vision/decode.h"
#include "vision/mat.h"
#include "vision/photo.h"
#include "vision/registration.h"

namespace face::vision {
namespace {

// In face sizes from the centre: enough for any roll of a recognition network's crop.
constexpr double reach = 2.3;
// In pixels. No crop magnifies a face beyond this.
constexpr double largest_face = 48;
// Landmarks closer than this, in pixels, count as coinciding.
constexpr double smallest_face = 2;

bool can_register(const Shape& shape, const Pixels& photo) {
  const cv::Rect2d inside(-0.5, -0.5, photo.width, photo.height);
  const auto is_inside = [&](Complex point) {
    return inside.contains({point.real(), point.imag()});
  };
  // The eyes of a profile may coincide, but the nose is never where they are.
  return !shape.empty() && std::all_of(shape.begin(), shape.begin() + 3, is_inside) &&
         std::abs(shape[2] - (shape[0] + shape[1]) / 2.0) >= smallest_face / 2 &&
         face_size(shape) >= smallest_face;
}

cv::Rect region_around(const Shape& shape, const Pixels& photo) {
  const Complex centre = centre_of(shape);
  const double radius = reach * face_size(shape);
  const cv::Point first(cvFloor(centre.real() - radius), cvFloor(centre.imag() - radius));
  const cv::Point last(cvCeil(centre.real() + radius), cvCeil(centre.imag() + radius));
  return cv::Rect(first, last) & cv::Rect(0, 0, photo.width, photo.height);
}

// That region at any step of decoding.
Window window_around(const Shape& shape) {
  if (shape.empty()) return {};
  const Complex radius = Complex(1, 1) * (reach * face_size(shape) + 16);
  return {to_point(centre_of(shape) - radius), to_point(centre_of(shape) + radius)};
}

Pixels shrink(const Pixels& photo, const cv::Rect& region, double scale) {
  const cv::Mat part = as_mat(photo)(region);
  const cv::Size size(cvRound(region.width * scale), cvRound(region.height * scale));
  if (size == region.size()) return to_pixels(part);
  Pixels shrunk = black_pixels(size.width, size.height, photo.channels);
  kernels::shrink({part.data, part.cols, part.rows, part.step},
                  {shrunk.data.data(), size.width, size.height, as_mat(shrunk).step},
                  photo.channels, 1 / scale);
  return shrunk;
}

std::optional<Region> cut_region(const Preview& preview, Shape shape) {
  const auto& [photo, step] = preview;
  for (Complex& point : shape) {
    point = (point + Complex(0.5, 0.5)) / double(step) - Complex(0.5, 0.5);
  }
  if (!can_register(shape, photo)) return std::nullopt;
  const cv::Rect region = region_around(shape, photo);
  const double scale = std::min(1.0, largest_face / face_size(shape));
  if (std::min(region.width, region.height) * scale < 1) return std::nullopt;
  // The first pixel's centre is the middle of the area that it averages.
  const double inset = (1 / (scale / step) - 1) / 2;
  return Region{shrink(photo, region, scale),
                {region.x * step + inset, region.y * step + inset},
                scale / step};
}

}  // namespace

std::shared_ptr<const Chip> cut_chip(ByteView file, const Landmarks& landmarks, ChipParts parts,
                                     Photo* decoded) {
  const Shape shape = shape_of(landmarks);
  // A large face is shrunk anyway, and a JPEG decodes sooner at a fraction of its size.
  const double spare = shape.empty() ? 1 : std::min(face_size(shape) / largest_face, 8.0);
  std::optional<Region> grey = Region();
  std::optional<Region> colour = Region();
  if (parts.grey) {
    grey = cut_region(decode_part(file, window_around(shape), static_cast<int>(spare)), shape);
  }
  if (parts.colour) {
    // Networks lose nothing on a face of two thirds their size, which may save decoding again.
    std::optional<Photo> own;
    Photo& photo = decoded != nullptr ? *decoded : own.emplace(file);
    colour = cut_region(photo.pixels(1.5 * spare), shape);
  }
  if (!grey || !colour) return nullptr;
  return std::make_shared<const Chip>(Chip{std::move(*grey), std::move(*colour)});
}

}  // namespace face::vision
