// A bounded share of the training images, for methods whose estimates settle long before a large
// set is used up.
#pragma once

#include <span>
#include <vector>

#include "training/population.h"

namespace face::methods {

struct SelectionLimits {
  size_t images = 0;             // no further subject is taken once there are this many
  size_t images_per_pose = 0;    // of one subject
  size_t subjects_with_one = 0;  // those with a single image only fill up to this many subjects
};

// Whole subjects, drawn by `seed` without copies of a photo. The result does not depend on the
// images' order.
std::vector<Image> select_images(std::vector<Image> all, const SelectionLimits& limits,
                                 uint64_t seed);

}  // namespace face::methods
