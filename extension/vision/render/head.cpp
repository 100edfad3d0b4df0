// A head is a stack of rounded slices, with the features raised on its front and an ear each side.
#include "vision/render/head.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace face::vision {
namespace {

using std::numbers::pi;

// One horizontal slice, whose front lies at (1 - (x / half_width)^2) ^ taper of the way forward.
struct Slice {
  double y;
  double half_width;
  double front;
  double back;
  double taper;  // 0.5 is an ellipse; less is squarer and more is pointed

  double middle() const { return (front + back) / 2; }
  double reach() const { return (front - back) / 2; }
};

// From the crown to the shoulders.
constexpr std::array<Slice, 16> outline{{{112, 1, -7, -9, 0.5},
                                         {109, 19, 15, -32, 0.5},
                                         {101, 38, 38, -56, 0.5},
                                         {86, 55, 59, -77, 0.5},
                                         {64, 68, 77, -93, 0.46},
                                         {35, 75, 88, -100, 0.42},
                                         {0, 75, 90, -98, 0.42},
                                         {-35, 72, 92, -86, 0.48},
                                         {-68, 64, 93, -68, 0.6},
                                         {-95, 54, 89, -60, 0.75},
                                         {-112, 48, 86, -58, 0.95},
                                         {-120, 46, 72, -58, 1.0},
                                         {-127, 46, 42, -59, 0.55},
                                         {-150, 49, 34, -66, 0.5},
                                         {-170, 68, 38, -78, 0.5},
                                         {-200, 150, 52, -92, 0.5}}};

double bell(double distance, double width) {
  const double ratio = distance / width;
  return std::abs(ratio) > 4 ? 0 : std::exp(-ratio * ratio / 2);
}

Slice slice_at(const HeadShape& shape, double y) {
  const double level = y / shape.length;
  const auto* below = std::find_if(outline.begin() + 1, outline.end() - 1,
                                   [&](const Slice& slice) { return slice.y <= level; });
  const Slice& above = below[-1];
  const double share = (above.y - level) / (above.y - below->y);
  const auto between = [&](double Slice::* field) {
    return std::lerp(above.*field, below->*field, share);
  };
  const double widening = shape.width * std::lerp(1, shape.jaw_width, bell(level + 85, 35));
  return {y, between(&Slice::half_width) * widening, between(&Slice::front), between(&Slice::back),
          between(&Slice::taper)};
}

// How far the features stand out from the slices.
double relief(const HeadShape& shape, double x, double y) {
  const double side = std::abs(x);
  const double above_tip = y - shape.nose_y;
  const double nose_profile = bell(above_tip, above_tip > 0 ? -0.55 * shape.nose_y : 6);
  const double nose_width = shape.nose_width * (0.55 + 0.35 * bell(above_tip, 12));
  return shape.nose_height * nose_profile * bell(x, nose_width) +
         5 * bell(side - 1.25 * shape.nose_width, 4) * bell(above_tip + 3, 5) -
         shape.socket_depth * bell(side - shape.eye_x + 4, 15) * bell(y, 10) +
         shape.brow_ridge * bell(side - 24, 22) * bell(y - 19, 7) +
         (shape.cheek + 4 * shape.smile) * bell(side - 45, 15) * bell(y + 32, 17) +
         shape.lips * bell(x, 0.7 * shape.mouth_corner_x()) * bell(y - shape.mouth_line(x), 8) +
         shape.chin * bell(x, 18) * bell(y + 106 * shape.length, 9);
}

Position on_face(const HeadShape& shape, const Slice& slice, double x) {
  const double forward =
      std::pow(std::max(1 - std::pow(x / slice.half_width, 2), 0.0), slice.taper);
  return {x, slice.y,
          slice.middle() + forward * slice.reach() +
              std::min(2 * forward, 1.0) * relief(shape, x, slice.y)};
}

// Joins the last `rings` x `per_ring` vertices into a tube. Rings run from the top down.
void stitch_rings(Mesh& mesh, int rings, int per_ring) {
  const int first = static_cast<int>(mesh.vertices.size()) - rings * per_ring;
  for (int ring = 0; ring + 1 < rings; ++ring) {
    for (int step = 0; step < per_ring; ++step) {
      const int here = first + ring * per_ring + step;
      const int next = first + ring * per_ring + (step + 1) % per_ring;
      mesh.triangles.push_back({here, here + per_ring, next});
      mesh.triangles.push_back({next, here + per_ring, next + per_ring});
    }
  }
}

void add_skull(Mesh& mesh, const HeadShape& shape) {
  constexpr int rings = 90;
  constexpr int per_ring = 64;
  for (int ring = 0; ring < rings; ++ring) {
    const double level = std::lerp(outline.front().y, outline.back().y, ring / (rings - 1.0));
    const Slice slice = slice_at(shape, level * shape.length);
    for (int step = 0; step < per_ring; ++step) {
      // Closer together at the front, where the features are.
      const double even = 2 * pi * step / per_ring;
      const double angle = even - 0.62 * std::sin(even);
      const double x = slice.half_width * std::sin(angle);
      const double forward = std::cos(angle);
      mesh.vertices.push_back(forward > 0
                                  ? on_face(shape, slice, x)
                                  : Position(x, slice.y, slice.middle() + forward * slice.reach()));
    }
  }
  stitch_rings(mesh, rings, per_ring);
}

// A flat ellipsoid whose back edge stands away from the skull. `side` is -1 or 1.
void add_ear(Mesh& mesh, const HeadShape& shape, double side) {
  constexpr int rings = 9;
  constexpr int per_ring = 12;
  const Position centre(side * (slice_at(shape, -14).half_width + 2), -14, -8);
  for (int ring = 0; ring < rings; ++ring) {
    const double down = pi * ring / (rings - 1);
    for (int step = 0; step < per_ring; ++step) {
      const double angle = 2 * pi * step / per_ring;
      const double forward = 15 * std::sin(down) * std::cos(angle);
      const Position offset(4 * std::sin(down) * std::sin(angle) - 0.55 * side * forward,
                            28 * std::cos(down), forward);
      mesh.vertices.emplace_back(centre + shape.ear_size * offset);
    }
  }
  stitch_rings(mesh, rings, per_ring);
}

}  // namespace

double HeadShape::mouth_line(double x) const {
  return mouth_y + 6 * smile * std::min(std::pow(x / mouth_corner_x(), 2), 1.5);
}

HeadShape random_head_shape(Random& random) {
  HeadShape shape;
  const auto vary = [&](double& value, double most) { value += random.uniform(-most, most); };
  vary(shape.width, 0.07);
  vary(shape.jaw_width, 0.1);
  vary(shape.length, 0.06);
  vary(shape.eye_x, 3);
  vary(shape.socket_depth, 3);
  vary(shape.brow_ridge, 3);
  vary(shape.nose_y, 5);
  vary(shape.nose_height, 5);
  vary(shape.nose_width, 2.5);
  vary(shape.cheek, 3);
  vary(shape.mouth_y, 5);
  vary(shape.mouth_x, 4);
  vary(shape.lips, 3);
  vary(shape.chin, 4);
  vary(shape.ear_size, 0.15);
  return shape;
}

Mesh build_head(const HeadShape& shape) {
  Mesh mesh;
  add_skull(mesh, shape);
  add_ear(mesh, shape, -1);
  add_ear(mesh, shape, 1);
  const auto at = [&](double x, double y) { return on_face(shape, slice_at(shape, y), x); };
  const double corner = shape.mouth_corner_x();
  mesh.landmarks = {{"left_eye", at(-shape.eye_x, 0)},
                    {"right_eye", at(shape.eye_x, 0)},
                    {"nose_tip", at(0, shape.nose_y)},
                    {"left_mouth", at(-corner, shape.mouth_line(corner))},
                    {"right_mouth", at(corner, shape.mouth_line(corner))}};
  return mesh;
}

}  // namespace face::vision
