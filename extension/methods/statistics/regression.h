// Predicting a face in one view from the same face in another (Lucey & Chen, Eq. 4 to 6; Kim &
// Kittler, Eq. 2).
#pragma once

#include "training/training_set.h"

namespace face::methods {

// Ridge regression between two views' eigenspaces, with the penalty `alpha` and a free intercept.
struct ViewRegression {
  Matrix weights;
  Vector intercept;
  Encoder coordinates;  // an image to its predicted coordinates in the other view's eigenspace
  Encoder image;        // an image to the predicted image
};

ViewRegression regress_view(const TrainingSet& training, int from_view, int to_view);

}  // namespace face::methods
