#include "methods/kim_kittler/look_up_table.h"

#include <algorithm>

#include "support/error.h"
#include "vision/similarity.h"

namespace face::methods {
namespace {

using vision::Position;

// The head's vertices in the pixels of a view's crop.
std::vector<Position> place(const vision::Mesh& head, const View& view) {
  const vision::Camera camera(view.angles);
  const vision::Shape shape = vision::shape_of(camera.landmarks(head));
  const size_t points = std::min(shape.size(), view.frame.anchors.size());
  const vision::Similarity to_crop = vision::fit_similarity(
      std::span(shape).first(points), std::span(view.frame.anchors).first(points));

  std::vector<Position> vertices = camera.project(head.vertices);
  for (Position& vertex : vertices) {
    const vision::Complex placed = to_crop({vertex.x(), vertex.y()});
    vertex = {placed.real(), placed.imag(), vertex.z()};
  }
  return vertices;
}

// A position outside the crop takes the nearest edge.
void add_bilinear_taps(LookUpTable& table, const Position& position, const vision::Frame& frame,
                       double gain) {
  const double x = std::clamp(position.x(), 0.0, frame.width - 1.0);
  const double y = std::clamp(position.y(), 0.0, frame.height - 1.0);
  const int left = std::min(static_cast<int>(x), frame.width - 2);
  const int top = std::min(static_cast<int>(y), frame.height - 2);
  for (const int row : {top, top + 1}) {
    for (const int column : {left, left + 1}) {
      table.indices.push_back(row * frame.width + column);
      table.weights.push_back(
          static_cast<float>(gain * (1 - std::abs(x - column)) * (1 - std::abs(y - row))));
    }
  }
}

}  // namespace

LookUpTable make_look_up_table(std::span<const vision::Mesh> heads, const View& from,
                               const View& to, Job& job) {
  const int pixels = to.frame.width * to.frame.height;
  std::vector<Position> sums(pixels, Position::Zero());
  Eigen::ArrayXd hits = Eigen::ArrayXd::Zero(pixels);
  for (const vision::Mesh& head : heads) {
    job.check();
    const std::vector<Position> source = place(head, from);
    const auto fragments =
        vision::rasterise(place(head, to), head.triangles, to.frame.width, to.frame.height);
    for (int pixel = 0; pixel < pixels; ++pixel) {
      if (fragments[pixel].triangle == nullptr) continue;
      const Position position = fragments[pixel].blend(source);
      if (!position.allFinite()) continue;
      sums[pixel] += position;
      ++hits[pixel];
    }
  }

  LookUpTable table{.covered = (2 * hits >= static_cast<double>(heads.size())).cast<double>()};
  if (table.covered.mean() < 0.05) {
    throw Error("at yaw {:.0f} the meshes cover almost none of the crop: expected whole faces",
                to.angles.yaw);
  }
  for (int pixel = 0; pixel < pixels; ++pixel) {
    add_bilinear_taps(table, sums[pixel] / std::max(hits[pixel], 1.0), from.frame,
                      table.covered[pixel]);
  }
  return table;
}

}  // namespace face::methods
