// Portraits of people who do not exist, for the demo and for tests.
#pragma once

#include <cstdint>

#include "vision/image.h"

namespace face::vision {

struct Portrait {
  Pixels photo;         // in colour, `portrait_side` pixels square
  Landmarks landmarks;  // all of standard_landmarks, exact, even where the head hides one
};

inline constexpr int portrait_side = 144;

// `person_seed` decides the head's shape and colours. The light, expression, placement, sensor
// noise and a few degrees of pose are drawn afresh whenever any argument differs. Thread-safe.
Portrait render_synthetic(uint64_t person_seed, Angles angles, uint64_t shot_seed);

}  // namespace face::vision
