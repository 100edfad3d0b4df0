// A generic head, fitted to landmarks to tell its pose and where its missing points are.
#pragma once

#include <optional>

#include "vision/image.h"

namespace face::vision {

struct HeadPose {
  Angles angles;
  double roll = 0;  // clockwise on the screen
};

// Needs the nose tip and two more standard landmarks, not all in one place. Yaw is within +-90.
std::optional<HeadPose> estimate_pose(const Landmarks& landmarks);

// The standard landmarks that `known` lacks, where a generic head at `angles` has them. Empty if
// the known ones do not fix the head's size, as the eyes of a profile do not.
Landmarks missing_landmarks(const Landmarks& known, const Angles& angles);

}  // namespace face::vision
