// What is done to a registered crop before a method learns from it.
#pragma once

#include <vector>

#include "support/random.h"
#include "vision/registration.h"

namespace face::vision {

// Gives every crop the same mean and standard deviation.
Crop normalise_contrast(Crop crop);

// Moves the pixels by half the width and height, wrapping around (Lucey & Chen, Figure 6).
Crop shift_circularly(const Crop& crop);

// A stand-in for another photo in the same pose: misregistered, deformed and lit differently.
Crop disturb(Crop crop, Random& random);

inline constexpr int orientation_bins = 8;
inline constexpr int orientation_cell = 4;  // pixels

// How much the grey level rises in each direction around each cell of the crop, relative to the
// whole crop's gradients: rows of cells, each of orientation_bins numbers. A cube root keeps strong
// edges, which light and shadow move, from drowning the faint ones.
std::vector<float> orientation_maps(const Crop& crop);

}  // namespace face::vision
