// The shape of a procedural head, in millimetres, with its origin level with the eyes.
#pragma once

#include "support/random.h"
#include "vision/render/mesh.h"

namespace face::vision {

// The defaults make the generic head, which is the mean of the random ones.
struct HeadShape {
  double width = 1;  // of the skull, as a multiple of the generic one's
  double jaw_width = 1;
  double length = 1;
  double eye_x = 31.5;  // from the middle of the face to a pupil
  double socket_depth = 9;
  double brow_ridge = 3;
  double nose_y = -35;  // of its tip
  double nose_height = 21;
  double nose_width = 11;
  double cheek = 4;
  double mouth_y = -68;
  double mouth_x = 25;  // from the middle to a corner
  double lips = 5;
  double chin = 4;
  double ear_size = 1;
  double smile = 0;  // from 0 to 1: an expression, and so not random

  double mouth_corner_x() const { return mouth_x + 5 * smile; }
  // The height of the line between the lips.
  double mouth_line(double x) const;
};

HeadShape random_head_shape(Random& random);

// With all of standard_landmarks.
Mesh build_head(const HeadShape& shape = {});

}  // namespace face::vision
