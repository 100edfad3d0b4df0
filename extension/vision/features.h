// What is done to a registered crop before a method learns from it.
#pragma once

#include "support/random.h"
#include "vision/registration.h"

namespace face::vision {

// Gives every crop the same mean and standard deviation.
Crop normalise_contrast(Crop crop);

// Moves the pixels by half the width and height, wrapping around (Lucey & Chen, Figure 6).
Crop shift_circularly(const Crop& crop);

// A stand-in for another photo in the same pose: misregistered, deformed and lit differently.
Crop disturb(Crop crop, Random& random);

}  // namespace face::vision
