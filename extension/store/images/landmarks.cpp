#include "store/images/landmarks.h"

#include <algorithm>
#include <complex>

#include "support/error.h"

namespace face::store {
namespace {

using Place = std::complex<double>;

// The mean of those of the named points that are there.
std::optional<Place> middle_of(const vision::Landmarks& landmarks,
                               std::initializer_list<std::string_view> names) {
  Place sum;
  double count = 0;
  for (const std::string_view name : names) {
    const auto point = landmarks.find(name);
    if (point == landmarks.end()) continue;
    sum += Place(point->second.x, point->second.y);
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

vision::Landmarks standard_among(vision::Landmarks landmarks) {
  std::erase_if(landmarks, [](const auto& point) {
    return !std::ranges::contains(vision::standard_landmarks, point.first);
  });
  return landmarks;
}

// The greatest distance between two points.
double extent_of(const vision::Landmarks& face) {
  double extent = 0;
  for (const auto& [name, a] : face) {
    for (const auto& [other, b] : face) extent = std::max(extent, std::hypot(a.x - b.x, a.y - b.y));
  }
  return extent;
}

void check_places(const vision::Landmarks& face, int width, int height) {
  const double extent = extent_of(face);
  // The photo's edge may cut a face, and a detector then puts a point a little beyond it.
  const double margin = 0.5 + std::min(extent / 2, std::max(width, height) / 10.0);
  const auto outside = [&](const vision::Point& at) {
    return std::max({-at.x, -at.y, at.x - (width - 1), at.y - (height - 1)});
  };
  const bool is_all_outside =
      std::ranges::all_of(face, [&](const auto& point) { return outside(point.second) > 0.5; });
  for (const auto& [name, at] : face) {
    if (at.x <= 0 && at.y <= 0) {
      throw Error("{} is at ({}, {}), which stands for a point that was not marked; leave it out",
                  name, at.x, at.y);
    }
    if (is_all_outside || outside(at) > margin) {
      throw Error(
          "{} is at ({}, {}), outside the photo's {} x {} pixels; were the landmarks marked on a "
          "copy of another size, or one that was turned?",
          name, at.x, at.y, width, height);
    }
  }
  const auto& [name, at] = *face.begin();
  if (extent < 2 && at.x < 2 && at.y < 2) {
    throw Error("{} is at ({}, {}); expected pixels, not fractions of the photo's {} x {}", name,
                at.x, at.y, width, height);
  }
  if (extent < 2 && face.size() > 1) {
    throw Error("all the landmarks are at ({}, {}); expected the pixels of a face", at.x, at.y);
  }
}

}  // namespace

bool sides_are_swapped(const vision::Landmarks& landmarks, std::string_view part) {
  // The area that the two sides span with the face's axis, over its extent squared, is 0.45 or more
  // from the front. It falls to nothing in a profile, whose sides may be marked in either order.
  constexpr double least_area = 0.15;
  const auto left = middle_of(landmarks, {fmt::format("left_{}", part)});
  const auto right = middle_of(landmarks, {fmt::format("right_{}", part)});
  if (!left || !right) return false;
  const Place across = *right - *left;
  const auto eyes = middle_of(landmarks, {"left_eye", "right_eye"});
  const auto mouth = middle_of(landmarks, {"left_mouth", "right_mouth"});
  const auto nose = middle_of(landmarks, {"nose_tip"});
  const auto upper = eyes ? eyes : nose;
  const auto lower = mouth ? mouth : nose;
  if (!upper || !lower || upper == lower) return -across.real() > std::abs(across.imag());
  const double area = (std::conj(across) * (*lower - *upper)).imag();
  return area < -least_area * std::pow(extent_of(standard_among(landmarks)), 2);
}

void check_landmarks(const vision::Landmarks& landmarks, int width, int height) {
  const vision::Landmarks face = standard_among(landmarks);
  if (face.empty()) return;
  check_places(face, width, height);
  for (const std::string_view part : {"eye", "mouth"}) {
    if (!sides_are_swapped(face, part)) continue;
    throw Error(
        "left_{0} and right_{0} make a face's mirror image: left_{0} is the one on the image's "
        "left when the head is upright, which is the person's right. Exchange the two names, or "
        "else check that x comes before y and that y counts down",
        part);
  }
}

}  // namespace face::store
