// The colours of a procedural head: skin, hair, eyes and lips.
#pragma once

#include <Eigen/Core>

#include "support/random.h"
#include "vision/render/head.h"

namespace face::vision {

using Colour = Eigen::Vector3d;  // blue, green and red reflectance, from 0 to 1

// Lengths are in millimetres.
struct Complexion {
  Colour skin;
  Colour hair;
  Colour iris;
  double hairline = 0;
  double parting = 0;  // the hairline's slope
  double beard = 0;    // its opacity
  double brow_y = 0;
  double brow_arch = 0;
  double brow_thickness = 0;
  double eye_width = 0;  // from the pupil to a corner
  double eye_opening = 0;
  double lip_thickness = 0;
};

Complexion random_complexion(Random& random);

// The colour of the head's surface at `position`.
Colour colour_at(const Complexion& complexion, const HeadShape& shape, const Position& position);

}  // namespace face::vision
