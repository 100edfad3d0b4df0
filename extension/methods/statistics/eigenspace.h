// Principal components of training images, ready to be part of a model.
#pragma once

#include "methods/framework/training.h"

namespace face::methods {

struct Eigenspace {
  Matrix coordinates;  // of the images themselves, a column each
  Encoder centred;     // an image minus the mean
  Encoder encoder;     // an image to its coordinates
  Encoder decoder;     // for Encoder::then(): coordinates back to an image
};

// Of at most `max_rank` dimensions. Throws Error if the images are all alike.
Eigenspace fit_eigenspace(const Training& training, Matrix images, int max_rank);

// One view's, shared by all its pairs; by default of at most `rank` dimensions.
const Eigenspace& view_eigenspace(const Training& training, int view, int max_rank);
const Eigenspace& view_eigenspace(const Training& training, int view);

}  // namespace face::methods
