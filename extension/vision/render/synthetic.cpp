#include "vision/render/synthetic.h"

#include <algorithm>
#include <bit>

#include "vision/render/complexion.h"
#include "vision/render/head.h"

namespace face::vision {
namespace {

struct Lighting {
  Position direction;  // towards the lamp, in the camera's frame
  double ambient = 0;
  double lamp = 0;
  double backdrop = 0;

  double on(const Position& normal) const {
    return ambient + lamp * std::max(normal.normalized().dot(direction), 0.0);
  }
};

// Mixes in the person and the angles, lest everyone photographed with one seed share one light.
Random shot_randomness(uint64_t person_seed, Angles angles, uint64_t shot_seed) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  uint64_t seed = 1;
  for (const uint64_t part : {person_seed, std::bit_cast<uint64_t>(angles.yaw),
                              std::bit_cast<uint64_t>(angles.pitch), shot_seed}) {
    seed = std::rotl((seed ^ part) * golden_ratio, 29);
  }
  return Random(seed);
}

Lighting random_lighting(Random& random) {
  const Position direction{random.uniform(-0.7, 0.7), random.uniform(0, 0.7), 1.0};
  return {direction.normalized(), random.uniform(0.28, 0.42), random.uniform(0.55, 0.75),
          random.uniform(0.7, 0.85)};
}

Camera random_camera(Random& random, Angles angles) {
  constexpr double middle = (portrait_side - 1) / 2.0;
  constexpr double millimetres_across = 290;
  angles.yaw += random.uniform(-5, 5);
  angles.pitch += random.uniform(-4, 4);
  const double roll = random.uniform(-4, 4);
  const double scale = random.uniform(0.95, 1.05) * portrait_side / millimetres_across;
  return Camera(angles, roll, scale,
                {middle + random.uniform(-4, 4), middle + random.uniform(-8, -2)});
}

}  // namespace

Portrait render_synthetic(uint64_t person_seed, Angles angles, uint64_t shot_seed) {
  Random person(person_seed);
  HeadShape shape = random_head_shape(person);
  const Complexion complexion = random_complexion(person);

  Random shot = shot_randomness(person_seed, angles, shot_seed);
  shape.smile = std::max(shot.uniform(-0.5, 1), 0.0);
  const Lighting lighting = random_lighting(shot);
  const Camera camera = random_camera(shot, angles);

  const Mesh head = build_head(shape);
  const std::vector<Position> normals = vertex_normals(head);
  Pixels photo{portrait_side, portrait_side, 3};
  photo.data.reserve(portrait_side * portrait_side * 3);
  for (const Fragment& fragment :
       rasterise(camera.project(head.vertices), head.triangles, photo.width, photo.height)) {
    Colour colour = Colour::Constant(lighting.backdrop);
    if (fragment.triangle != nullptr) {
      colour = colour_at(complexion, shape, fragment.blend(head.vertices)) *
               lighting.on(camera.turn(fragment.blend(normals)));
    }
    const double noise = shot.uniform(-3, 3);
    for (const double channel : colour) {
      photo.data.push_back(static_cast<uint8_t>(std::clamp(255 * channel + noise, 0.0, 255.0)));
    }
  }
  return {std::move(photo), camera.landmarks(head)};
}

}  // namespace face::vision
