#include "vision/render/mesh.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include <Eigen/Geometry>

namespace face::vision {
namespace {

Eigen::AngleAxisd rotation_about(const Position& axis, double degrees) {
  return {degrees * std::numbers::pi / 180, axis};
}

// Twice the signed area of the triangle a, b, (x, y), as the camera sees it.
double signed_area(const Position& a, const Position& b, double x, double y) {
  return (a.x() - x) * (b.y() - y) - (a.y() - y) * (b.x() - x);
}

// The pixel centres among three coordinates and inside the image: the first, and one past the last.
std::pair<int, int> covered(double a, double b, double c, double size) {
  return {static_cast<int>(std::clamp(std::ceil(std::min({a, b, c})), 0.0, size)),
          static_cast<int>(std::clamp(std::floor(std::max({a, b, c})) + 1, 0.0, size))};
}

}  // namespace

std::vector<Position> vertex_normals(const Mesh& mesh) {
  std::vector<Position> normals(mesh.vertices.size(), Position::Zero());
  for (const Triangle& triangle : mesh.triangles) {
    const Position& corner = mesh.vertices[triangle[0]];
    const Position normal =
        (mesh.vertices[triangle[1]] - corner).cross(mesh.vertices[triangle[2]] - corner);
    for (const int vertex : triangle) normals[vertex] += normal;
  }
  for (Position& normal : normals) normal.normalize();
  return normals;
}

Camera::Camera(Angles angles, double roll, double pixels_per_unit, Point centre)
    : rotation_(rotation_about(Position::UnitZ(), -roll) *
                rotation_about(Position::UnitY(), angles.yaw) *
                rotation_about(Position::UnitX(), -angles.pitch)),
      pixels_per_unit_(pixels_per_unit),
      centre_(centre) {}

Position Camera::turn(const Position& direction) const { return rotation_ * direction; }

Position Camera::project(const Position& position) const {
  const Position turned = pixels_per_unit_ * turn(position);
  return {centre_.x + turned.x(), centre_.y - turned.y(), turned.z()};
}

std::vector<Position> Camera::project(const std::vector<Position>& positions) const {
  std::vector<Position> projected;
  projected.reserve(positions.size());
  for (const Position& position : positions) projected.push_back(project(position));
  return projected;
}

Landmarks Camera::landmarks(const Mesh& mesh) const {
  Landmarks points;
  for (const auto& [name, position] : mesh.landmarks) {
    const Position projected = project(position);
    points[name] = {projected.x(), projected.y()};
  }
  return points;
}

Position Fragment::blend(std::span<const Position> at_vertices) const {
  return weights[0] * at_vertices[(*triangle)[0]] + weights[1] * at_vertices[(*triangle)[1]] +
         weights[2] * at_vertices[(*triangle)[2]];
}

std::vector<Fragment> rasterise(std::span<const Position> projected,
                                std::span<const Triangle> triangles, int width, int height) {
  std::vector<Fragment> fragments(width * height);
  std::vector<double> nearest(fragments.size(), std::numeric_limits<double>::lowest());
  for (const Triangle& triangle : triangles) {
    const Position& a = projected[triangle[0]];
    const Position& b = projected[triangle[1]];
    const Position& c = projected[triangle[2]];
    const double area = signed_area(a, b, c.x(), c.y());
    if (!std::isnormal(area)) continue;
    const auto [left, right] = covered(a.x(), b.x(), c.x(), width);
    const auto [top, bottom] = covered(a.y(), b.y(), c.y(), height);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const Fragment fragment{&triangle,
                                {signed_area(b, c, x, y) / area, signed_area(c, a, x, y) / area,
                                 signed_area(a, b, x, y) / area}};
        if (std::ranges::min(fragment.weights) < 0) continue;
        const double nearness = fragment.blend(projected).z();
        if (nearness > nearest[y * width + x]) {
          nearest[y * width + x] = nearness;
          fragments[y * width + x] = fragment;
        }
      }
    }
  }
  return fragments;
}

}  // namespace face::vision
