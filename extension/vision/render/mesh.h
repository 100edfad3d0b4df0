// A head as a triangle mesh, and a z-buffer that finds which of its points each pixel sees.
//
// In a mesh's own frame the face looks along +z, +y is up, and +x is the frontal image's right.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <Eigen/Core>

#include "vision/image.h"

namespace face::vision {

using Position = Eigen::Vector3d;
using Triangle = std::array<int, 3>;  // vertex numbers, anticlockwise from outside

struct Mesh {
  std::vector<Position> vertices;
  std::vector<Triangle> triangles;
  std::map<std::string, Position, std::less<>> landmarks;
};

// Unit normals, one per vertex, each the area-weighted mean of its triangles'.
std::vector<Position> vertex_normals(const Mesh& mesh);

// An orthographic camera, before which the head is turned.
class Camera {
 public:
  // The mesh's origin appears at `centre`. Roll is in degrees, clockwise in the image.
  explicit Camera(Angles angles, double roll = 0, double pixels_per_unit = 1, Point centre = {});

  // A direction in the mesh's frame, as right, up and towards the camera.
  Position turn(const Position& direction) const;
  // The pixel's x and y, and the nearness to the camera.
  Position project(const Position& position) const;
  std::vector<Position> project(const std::vector<Position>& positions) const;
  Landmarks landmarks(const Mesh& mesh) const;

 private:
  Eigen::Matrix3d rotation_;
  double pixels_per_unit_;
  Point centre_;
};

// The point of a mesh that one pixel sees.
struct Fragment {
  const Triangle* triangle = nullptr;  // null where the pixel sees none
  std::array<double, 3> weights{};     // of the triangle's corners

  // The value here of something that is known at each vertex.
  Position blend(std::span<const Position> at_vertices) const;
};

// Row by row, the nearest point at each pixel's centre. `projected` is as Camera::project() gives
// it, and the fragments point into `triangles`. Both sides of a triangle are drawn.
std::vector<Fragment> rasterise(std::span<const Position> projected,
                                std::span<const Triangle> triangles, int width, int height);

}  // namespace face::vision
