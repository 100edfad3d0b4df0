// Principal components of training images, ready to be part of a model.
#pragma once

#include "training/training_set.h"

namespace face::methods {

struct Eigenspace {
  Matrix coordinates;  // of the images themselves, a column each
  Encoder centred;     // an image minus the mean
  Encoder encoder;     // an image to its coordinates
  Encoder decoder;     // for Encoder::then(): coordinates back to an image
};

// Of at most `max_rank` dimensions. Throws Error if the images are all alike.
Eigenspace fit_eigenspace(const TrainingSet& training, Matrix images, int max_rank);

// One view's, shared by all its pairs; by default of at most `rank` dimensions.
const Eigenspace& view_eigenspace(const TrainingSet& training, int view, int max_rank);
const Eigenspace& view_eigenspace(const TrainingSet& training, int view);

}  // namespace face::methods
