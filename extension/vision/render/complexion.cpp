#include "vision/render/complexion.h"

#include <algorithm>
#include <cmath>

namespace face::vision {
namespace {

// Rises from 0 to 1 as `inside` passes zero, over `softness` millimetres, so that edges are smooth.
double edge(double inside, double softness = 2) {
  return std::clamp(0.5 + inside / softness, 0.0, 1.0);
}

double square(double value) { return value * value; }

void paint(Colour& colour, const Colour& over, double opacity) {
  colour += opacity * (over - colour);
}

// `x` and `y` are from the pupil, with x towards the ear.
void paint_eye(Colour& colour, const Complexion& complexion, const HeadShape& shape, double x,
               double y) {
  const double brow_line = complexion.brow_y - complexion.brow_arch * square((x - 3) / 20);
  const double brow_reach = complexion.brow_thickness * (1 - square(square((x - 1) / 22)));
  paint(colour, complexion.hair, 0.85 * edge(brow_reach - std::abs(y - brow_line), 3));

  const double lid =
      complexion.eye_opening * (1 - 0.3 * shape.smile) * (1 - square(x / complexion.eye_width));
  paint(colour, 0.25 * complexion.skin, 0.8 * edge(lid + 1 - std::abs(y - 0.7)));
  Colour eye(0.8, 0.82, 0.85);
  const double radius = std::sqrt(x * x + y * y);
  paint(eye, complexion.iris, edge(5.8 - radius));
  paint(eye, Colour::Constant(0.03), edge(2.3 - radius));
  paint(colour, eye, edge(lid - std::abs(y)));
}

void paint_mouth(Colour& colour, const Complexion& complexion, const HeadShape& shape, double x,
                 double y) {
  const double fullness = 1 - square(x / shape.mouth_corner_x());
  const double from_line = std::abs(y - shape.mouth_line(x));
  const double parted = 3.5 * shape.smile * fullness;
  paint(colour, complexion.skin.cwiseProduct(Colour(0.72, 0.6, 0.85)),
        edge(complexion.lip_thickness * fullness + parted - from_line));
  paint(colour, 0.3 * complexion.skin, edge(0.7 + parted - from_line) * edge(fullness, 0.2));
  paint(colour, Colour(0.75, 0.82, 0.85), edge(parted - 1 - from_line));
}

void paint_face(Colour& colour, const Complexion& complexion, const HeadShape& shape, double side,
                double y) {
  if (y > -20) {
    paint_eye(colour, complexion, shape, side - shape.eye_x, y);
  } else {
    const double from_nostril =
        std::sqrt(square((side - 0.8 * shape.nose_width) / 1.6) + square(y - shape.nose_y + 8));
    paint(colour, 0.3 * complexion.skin, edge(2.4 - from_nostril));
    paint_mouth(colour, complexion, shape, side, y);
  }
}

// The height above which hair grows: high on the forehead, over the ears, and low on the nape.
double hairline_at(const Complexion& complexion, const Position& position) {
  const double forehead = complexion.hairline + complexion.parting * position.x();
  const double temple = std::lerp(18, forehead, edge(position.z() - 42, 36));
  return std::lerp(-62, temple, edge(position.z() + 42, 24));
}

}  // namespace

Complexion random_complexion(Random& random) {
  Complexion complexion;
  complexion.skin = Colour(0.66, 0.76, 0.93);
  paint(complexion.skin, Colour(0.24, 0.33, 0.5), random.uniform());
  complexion.hair = Colour(0.07, 0.07, 0.08);
  paint(complexion.hair, Colour(0.22, 0.4, 0.55), square(random.uniform()));
  complexion.iris = Colour(0.08, 0.14, 0.24);
  paint(complexion.iris, Colour(0.5, 0.42, 0.28), square(random.uniform()));
  complexion.hairline = random.uniform(48, 78);
  complexion.parting = random.uniform(-0.15, 0.15);
  complexion.beard = std::max(random.uniform(-1.2, 0.7), 0.0);
  complexion.brow_y = random.uniform(15, 22);
  complexion.brow_arch = random.uniform(1, 6);
  complexion.brow_thickness = random.uniform(1.8, 4.2);
  complexion.eye_width = random.uniform(12, 15.5);
  complexion.eye_opening = random.uniform(3.8, 5.8);
  complexion.lip_thickness = random.uniform(5, 9.5);
  return complexion;
}

Colour colour_at(const Complexion& complexion, const HeadShape& shape, const Position& position) {
  const double side = std::abs(position.x());
  const double y = position.y();
  Colour colour = complexion.skin;
  const double beard = edge(shape.nose_y - 14 + square(side / 17) - y, 10) *
                       edge(y + 126 * shape.length, 10) * edge(position.z() - 12, 14);
  paint(colour, complexion.hair, complexion.beard * beard);
  if (position.z() > 30) paint_face(colour, complexion, shape, side, y);
  paint(colour, complexion.hair, edge(y - hairline_at(complexion, position), 5));
  return colour;
}

}  // namespace face::vision
