// The camera is taken to be far away, so a head's image is a similarity of its parallel projection.
// That leaves only yaw and pitch to search.
#include "vision/head.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "vision/similarity.h"

namespace face::vision {
namespace {

constexpr double degree = std::numbers::pi / 180;

struct Vertex {
  double right;
  double down;
  double forward;
};

// The standard landmarks in eye distances: round means over half of the London set's subjects.
constexpr std::array<Vertex, standard_landmarks.size()> generic_head = {
    {{-0.5, 0, 0}, {0.5, 0, 0}, {0, 0.6, 0.5}, {-0.43, 1.04, 0}, {0.43, 1.04, 0}}};

// A long nose looks like a lowered head, and three points fit two poses exactly. So pitch has a
// prior, whose weight is these two spreads' ratio.
constexpr double landmark_spread = 0.05;  // eye distances
constexpr double pitch_spread = 30;

class Projection {
 public:
  explicit Projection(const Angles& angles)
      : yaw_(std::polar(1.0, angles.yaw * degree)),
        pitch_(std::polar(1.0, angles.pitch * degree)) {}

  Complex operator()(const Vertex& vertex) const {
    const double down = vertex.down * pitch_.real() - vertex.forward * pitch_.imag();
    const double forward = vertex.down * pitch_.imag() + vertex.forward * pitch_.real();
    return {vertex.right * yaw_.real() + forward * yaw_.imag(), down};
  }

 private:
  Complex yaw_;
  Complex pitch_;
};

double scatter(std::span<const Complex> points) {
  const Complex centre = centroid(points);
  double sum = 0;
  for (const Complex point : points) sum += std::norm(point - centre);
  return sum;
}

// The standard landmarks that a photo has, beside the generic head's.
class Correspondence {
 public:
  explicit Correspondence(const Landmarks& landmarks) {
    for (size_t i = 0; i < standard_landmarks.size(); ++i) {
      const auto point = landmarks.find(standard_landmarks[i]);
      if (point == landmarks.end()) continue;
      vertices_.push_back(generic_head[i]);
      seen_.push_back(to_complex(point->second));
    }
  }

  bool has_distinct(size_t count) const {
    return seen_.size() >= count && std::isnormal(scatter(seen_));
  }

  std::vector<Complex> projected(const Angles& angles) const {
    std::vector<Complex> points(vertices_.size());
    std::ranges::transform(vertices_, points.begin(), Projection(angles));
    return points;
  }

  Similarity placement(const Angles& angles) const {
    return fit_similarity(projected(angles), seen_);
  }

  // Twice the negative log posterior, up to a constant. Three points of a profile also fit a head
  // that lies on its side and faces the other way, so an upright one is slightly preferred.
  double cost(const Angles& angles) const {
    const std::vector<Complex> head = projected(angles);
    const Similarity to_head = fit_similarity(seen_, head);
    double misfit = 0;
    for (size_t i = 0; i < head.size(); ++i) misfit += std::norm(to_head(seen_[i]) - head[i]);
    const double tilt = 4 * (1 - to_head.factor.real() / std::abs(to_head.factor));
    return misfit / std::pow(landmark_spread, 2) + std::pow(angles.pitch / pitch_spread, 2) + tilt;
  }

 private:
  std::vector<Vertex> vertices_;
  std::vector<Complex> seen_;
};

// The cheapest pose on a square grid that reaches `steps` steps from `centre`.
Angles best_near(const Correspondence& points, const Angles& centre, double step, int steps) {
  Angles best = centre;
  double lowest = points.cost(centre);
  for (int across = -steps; across <= steps; ++across) {
    for (int up = -steps; up <= steps; ++up) {
      const Angles angles{centre.yaw + across * step, centre.pitch + up * step};
      if (std::abs(angles.yaw) > 90 || std::abs(angles.pitch) > 60) continue;
      if (const double cost = points.cost(angles); cost < lowest) {
        lowest = cost;
        best = angles;
      }
    }
  }
  return best;
}

}  // namespace

std::optional<HeadPose> estimate_pose(const Landmarks& landmarks) {
  const Correspondence points(landmarks);
  if (!landmarks.contains("nose_tip") || !points.has_distinct(3)) return std::nullopt;
  Angles angles = best_near(points, {}, 10, 9);
  for (const double step : {4.0, 2.0, 1.0, 0.5}) angles = best_near(points, angles, step, 2);
  return HeadPose{angles, std::arg(points.placement(angles).factor) / degree};
}

Landmarks missing_landmarks(const Landmarks& known, const Angles& angles) {
  constexpr double least_scatter = 0.04;  // that of the two eyes at a yaw of 74 degrees
  const Correspondence points(known);
  if (!points.has_distinct(2) || scatter(points.projected(angles)) < least_scatter) return {};
  const Similarity to_photo = points.placement(angles);
  Landmarks missing;
  for (size_t i = 0; i < standard_landmarks.size(); ++i) {
    if (known.contains(standard_landmarks[i])) continue;
    missing.emplace(standard_landmarks[i], to_point(to_photo(Projection(angles)(generic_head[i]))));
  }
  return missing;
}

}  // namespace face::vision
