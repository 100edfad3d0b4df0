// Comparing two faces in one view, which the paper never does.
//
// A method that predicts one image from the other finds an average face weak evidence even against
// itself. Within a view the images are aligned, so their difference can be judged, and none is
// smaller than that of a photo and itself.
#pragma once

#include "model/pair_model.h"
#include "training/training_set.h"

namespace face::methods {

// The differential-patch method on patches that are freed of their light. Each keeps that many
// cosine coefficients, but from 3 to 32.
PairModel same_view_model(const TrainingSet& training, ViewPair pair, int coefficients);

// The same, in a template of about 2 x `rank` numbers.
PairModel fit_same_view(const TrainingSet& training, ViewPair pair);

}  // namespace face::methods
